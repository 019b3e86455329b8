"""The chat completions route."""

from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.chat.completing import Completing
from rootway.server.chat.requests import CompletionRequest
from rootway.server.chat.responses import EVENT_STREAM, Completion

api = Api("Chat")


@api.route("POST", "/v1/chat/completions", may="turn", returns=(Completion, EVENT_STREAM))
async def complete(call: Call, body: CompletionRequest) -> Completing:
    """Route the last message, and answer it.

    A question, a request for approval, a control reply and an unanswered no-match are assistant messages.
    """
    call.speak_for(body.user or body.safety_identifier)
    return Completing(call, body)
