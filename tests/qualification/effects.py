"""An agent and a tool that keep count of what they really did."""

DONE = []


def work(task):
    return pay(task.text)


def pay(text: str) -> str:
    DONE.append(text)
    return "Done."
