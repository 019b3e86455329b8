"""The legacy router of these tests."""

asked = []
instead = []
"""A function in this list answers in its place."""


def route(text):
    asked.append(text)
    if instead:
        return instead[0](text)
    words = {"deploy": "deployments", "charged": "billing", "invoice": "billing", "log in": "it", "password": "it"}
    return next((name for word, name in words.items() if word in text.lower()), None)


def crash(text):
    """An agent that fails after it was given the work."""
    raise RuntimeError
