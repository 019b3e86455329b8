"""Takes a committed turn to its result: the driver of `deliver`, with its receipts, approvals and deferrals."""
