// What the shorthand in rootway.yaml means. A user's policy file is added to these, and no permit beats a forbid.

@id("access:open")
permit (principal, action in [Action::"act", Action::"call"], resource)
when { resource.access == "open" };

@id("access:approval")
permit (principal, action in [Action::"act", Action::"call"], resource)
when { resource.access == "approval" && context.approved };

@id("access:blocked")
forbid (principal, action in [Action::"act", Action::"call"], resource)
when { resource.access == "blocked" };

@id("use")
permit (principal, action == Action::"use", resource);

@id("data:local_only")
forbid (principal, action in [Action::"use", Action::"call"], resource)
when { context.data == "local_only" && !resource.local };

@id("agent:withdrawn")
forbid (principal, action == Action::"use", resource is Agent)
when { resource.standing != "active" };

@id("approve")
permit (principal, action == Action::"approve", resource)
when { principal in Role::"operator" || context.own };

@id("control")
permit (principal, action == Action::"control", resource);

@id("role:agent")
forbid (principal in Role::"agent", action in [Action::"approve", Action::"control"], resource);

@id("role:metrics")
forbid (principal in Role::"metrics", action, resource);
