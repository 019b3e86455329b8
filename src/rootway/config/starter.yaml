# A roster for a small software company. Replace the missions with your own.
#
#   rootway try "why was I charged twice?"    route one turn and see the evidence
#   rootway check                             find mistakes, and missions that are easily confused
#
# A mission needs only a description or examples. About ten varied examples, in your users' own
# words, route well. Put quotes round an example that holds ': ' or ' #'.

missions:
  billing:
    description: Invoices, charges, refunds, payment methods and subscription plans.
    aliases: [finance]               # other names, as in "@finance ..." or "/use finance"
    examples:
      - Why was I charged twice this month?
      - Refund order 1182
      - Send me a copy of the March invoice
      - Change the credit card we pay with
      - How much does a subscription cost per seat?
      - Cancel our subscription at the end of the year
      - Our payment was declined, can you try it again?
      - Add our VAT number to the receipts
      - Switch us from monthly to annual billing
      - I want my money back
    # instructions: You are the billing desk. Be brief and exact.
    # agents: [ledger_bot]           # without agents, a model answers under `instructions`

  support:
    description: Bugs, errors, sign-in trouble and questions about how to use the product.
    examples:
      - I can't log in to my account
      - The app crashes when I upload a file
      - How do I export my data as CSV?
      - The password reset email never arrived
      - "I keep getting this message: something went wrong"
      - Where do I invite a teammate?
      - The dashboard is very slow to load today
      - Two-factor codes stopped working on my new phone
      - Notifications are not showing up
      - The save button does nothing in Safari

  deployments:
    description: Releases, rollbacks, servers and databases in staging and production.
    aliases: [ops]
    effects: irreversible            # so each request waits for /approve; `access: open` lifts that
    examples:
      - Deploy the main branch to production
      - Roll back last night's release
      - Restart the API servers
      - Run the database migration on staging
      - Scale the workers up to twelve replicas
      - Ship version 2.4 to the canary cluster
      - Restore the database from yesterday's backup
      - Rotate the TLS certificate on the load balancer
      - Turn on the new feature flag in production
      - Push the hotfix live

  people:
    description: Leave, pay, benefits, hiring and other staff matters.
    aliases: [hr]
    # data: local_only               # these turns then reach only providers and agents marked `local: true`
    examples:
      - How many vacation days do I have left?
      - I'm sick and won't be in today
      - When is my next salary paid?
      - What is our parental leave policy?
      - Does our staff health insurance cover my partner?
      - Schedule interviews for the backend candidates
      - My salary looks wrong on this payslip
      - Prepare onboarding for the new hire who starts Monday
      - When are performance reviews due?
      - Book next Friday off for me

  writing:
    description: Drafts and edits announcements, blog posts, emails and other prose.
    examples:
      - Draft a blog post about our new search feature
      - Proofread this newsletter
      - Give me five headlines for the landing page
      - Make this paragraph shorter and friendlier
      - Turn these notes into an announcement
      - Write a thank-you email to the beta testers
      - Translate this page into Spanish
      - Suggest a tagline for the spring campaign
      - Fix the grammar in my cover note
      - Outline a talk for the user conference

# Turns that no mission should take.
out_of_scope:
  - What is the weather like?
  - Tell me a joke
  - Who won the match last night?

# Routing needs nothing below. To have the work done too (`rootway run`, `rootway serve`),
# uncomment a provider, an agent or both.

# general: {needs: light}            # who answers a turn that no mission owns; without it, nobody

# providers:
#   home:
#     api: openai                    # any compatible server; or anthropic, gemini
#     url: http://127.0.0.1:8080/v1
#     key_env: HOME_LLM_KEY          # the name of an environment variable, never the key; optional
#     local: true
#     models:
#       qwen3-8b: {tier: standard, context: 32768}

# agents:
#   ledger_bot:
#     capabilities: [refunds]
#     http: http://127.0.0.1:9000/turn   # or python: myapp.billing:handle
