router_type: indexed
encoder:
  type: huggingface
  name: sentence-transformers/all-MiniLM-L6-v2
confidence_threshold: 0.3
routes:
- name: billing
  description: Invoices, payments and refunds.
  utterances:
  - Why was I charged twice?
  - I want a refund for my last order
  - Send me the invoice for March
  - My card was declined
  - How do I change my payment method?
  - Cancel my subscription
  - What does the yearly plan cost?
  - The VAT on this bill is wrong
- name: account
  description: Signing in, passwords and profile settings.
  utterances:
  - I forgot my password
  - I cannot log in
  - Change the email address on my profile
  - Turn on two-factor authentication
  - My account is locked
  - Delete my account
  - Add a colleague as a user
  - The verification code never arrives
- name: shipping
  description: Deliveries, tracking and returns.
  utterances:
  - Where is my parcel?
  - My order has not arrived
  - Change the delivery address
  - Do you ship to Norway?
  - The box came damaged
  - I need a return label
  - The tracking number does not work
  - Can I get it by Friday?
- name: technical
  description: Faults in the app and the device.
  utterances:
  - The app crashes on start
  - The screen stays black
  - It will not connect to wifi
  - How do I update the firmware?
  - The battery drains in an hour
  - Sync has stopped working
  - I get error 502 when I save
  - Bluetooth pairing fails
