"""How each vendor writes a reply, a stream and an error. The contract suite checks these against the SDKs' types."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Say:
    """One reply. `finish` is stop, length, tool_calls or refusal; None ends a stream without a finish reason."""

    text: str = ""
    calls: tuple[tuple[str, dict], ...] = ()
    finish: str | None = "stop"
    reasoning: str = ""


def halves(text):
    return [piece for piece in (text[:5], text[5:]) if piece]


class OpenAI:
    path = "/v1"
    route = "/v1/chat/completions"
    farewell = b"data: [DONE]\n\n"
    keep_alive = b": processing\n\n"

    def wants_json(self, body):
        return "response_format" in body

    def error(self, fault):
        status, kind, code = {
            "server_error": (500, "server_error", None),
            "throttle": (429, "requests", "rate_limit_exceeded"),
            "quota": (429, "insufficient_quota", "insufficient_quota"),
            "bad_key": (401, "invalid_request_error", "invalid_api_key"),
            "overflow": (400, "invalid_request_error", "context_length_exceeded"),
            "bad_request": (400, "invalid_request_error", None),
            "missing": (404, "invalid_request_error", "model_not_found"),
        }[fault]
        headers = {"Retry-After": "30"} if fault == "throttle" else {}
        return status, headers, {"error": {"message": "Failed.", "type": kind, "param": None, "code": code}}

    def reply(self, model, say):
        message = {"role": "assistant", **self._extras(say), "content": say.text or None}
        if say.calls:
            message["tool_calls"] = [self._call(n, name, json.dumps(args)) for n, (name, args) in enumerate(say.calls)]
        choice = {"index": 0, "message": message, "finish_reason": self._finish(say)}
        return {**self._head(model), "object": "chat.completion", "choices": [choice], "usage": self._usage(say)}

    def events(self, model, say):
        deltas = [{"role": "assistant", "content": ""}, *filter(None, [self._extras(say)])]
        deltas += [{"content": piece} for piece in halves(say.text)]
        for n, (name, args) in enumerate(say.calls):
            deltas.append({"tool_calls": [{"index": n, **self._call(n, name, "")}]})
            deltas += [{"tool_calls": [{"index": n, "function": {"arguments": p}}]} for p in halves(json.dumps(args))]
        head = self._head(model)
        events = [{**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
        if say.finish:
            events.append({**head, "choices": [{"index": 0, "delta": {}, "finish_reason": self._finish(say)}]})
            events.append({**head, "choices": [], "usage": self._usage(say)})
        return events

    def _head(self, model):
        return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": model}

    def _call(self, n, name, arguments):
        return {"id": f"call_{n + 1}", "type": "function", "function": {"name": name, "arguments": arguments}}

    def _extras(self, say):
        if say.finish == "refusal":
            return {"refusal": "No."}
        return {"reasoning_content": say.reasoning} if say.reasoning else {}

    def _finish(self, say):
        return "stop" if say.finish == "refusal" else say.finish

    def _usage(self, say):
        details = {"reasoning_tokens": 8 if say.reasoning else 0}
        return {"prompt_tokens": 12, "completion_tokens": 8, "total_tokens": 20, "completion_tokens_details": details}


class Anthropic:
    path = ""
    route = "/v1/messages"
    farewell = b""
    keep_alive = b'event: ping\ndata: {"type": "ping"}\n\n'

    def wants_json(self, body):
        return "format" in body.get("output_config", {})

    def error(self, fault):
        status, kind, message = {
            "server_error": (529, "overloaded_error", "Overloaded."),
            "throttle": (429, "rate_limit_error", "Slow down."),
            "quota": (400, "invalid_request_error", "Your credit balance is too low to access the API."),
            "bad_key": (401, "authentication_error", "Invalid key."),
            "overflow": (400, "invalid_request_error", "prompt is too long: 9000 tokens > 8192 maximum"),
            "bad_request": (400, "invalid_request_error", "Extra inputs are not permitted."),
            "missing": (404, "not_found_error", "No such model."),
        }[fault]
        headers = {"retry-after": "30"} if fault == "throttle" else {}
        return status, headers, {"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"}

    def reply(self, model, say):
        blocks = [{"type": "thinking", "thinking": say.reasoning, "signature": "c2ln"}] if say.reasoning else []
        blocks += [{"type": "text", "text": say.text}] if say.text else []
        blocks += [
            {"type": "tool_use", "id": f"call_{n + 1}", "name": name, "input": args}
            for n, (name, args) in enumerate(say.calls)
        ]
        reason = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}.get(say.finish, say.finish)
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
        return {**head, "content": blocks, "stop_reason": reason, "usage": {"input_tokens": 12, "output_tokens": 8}}

    def events(self, model, say):
        whole = self.reply(model, say)
        opening = {**whole, "content": [], "stop_reason": None, "usage": {"input_tokens": 12, "output_tokens": 1}}
        events = [{"type": "message_start", "message": opening}]
        for index, block in enumerate(whole["content"]):
            if block["type"] == "tool_use":
                start = {**block, "input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": p} for p in halves(json.dumps(block["input"]))]
            else:
                kind = block["type"]
                start, deltas = {**block, kind: ""}, [{"type": f"{kind}_delta", kind: p} for p in halves(block[kind])]
            events.append({"type": "content_block_start", "index": index, "content_block": start})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        if say.finish:
            delta = {"stop_reason": whole["stop_reason"]}
            events.append({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 8}})
            events.append({"type": "message_stop"})
        return events


class Gemini:
    path = ""
    route = "/v1beta/models/{model}:{method}"
    farewell = b""
    keep_alive = b": processing\n\n"

    def wants_json(self, body):
        return "responseMimeType" in body.get("generationConfig", {})

    def error(self, fault):
        delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "30s"}
        daily = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
        key = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
        billing = "You exceeded your current quota, please check your plan and billing details."
        code, status, message, details = {
            "server_error": (503, "UNAVAILABLE", "Overloaded.", []),
            "throttle": (429, "RESOURCE_EXHAUSTED", billing, [delay]),
            "quota": (429, "RESOURCE_EXHAUSTED", billing, [daily, delay]),
            "bad_key": (400, "INVALID_ARGUMENT", "API key not valid.", [key]),
            "overflow": (400, "INVALID_ARGUMENT", "The input exceeds the maximum number of tokens allowed.", []),
            "bad_request": (400, "INVALID_ARGUMENT", "Unknown name.", []),
            "missing": (404, "NOT_FOUND", "No such model.", []),
        }[fault]
        return code, {}, {"error": {"code": code, "message": message, "status": status, "details": details}}

    def reply(self, model, say):
        return self._response(self._parts(say, [say.text] if say.text else []), say)

    def events(self, model, say):
        pieces = [{"text": ""}, *self._parts(say, halves(say.text))]
        events = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in pieces]
        return [*events, self._response([], say)] if say.finish else events

    def _parts(self, say, texts):
        parts = [{"text": say.reasoning, "thought": True}] if say.reasoning else []
        parts += [{"text": text} for text in texts]
        return parts + [{"functionCall": {"name": n, "args": a}, "thoughtSignature": "c2ln"} for n, a in say.calls]

    def _response(self, parts, say):
        reason = {"length": "MAX_TOKENS", "refusal": "SAFETY", None: None}.get(say.finish, "STOP")
        candidate = {"finishReason": reason, **({"content": {"role": "model", "parts": parts}} if parts else {})}
        written = "thoughtsTokenCount" if say.reasoning else "candidatesTokenCount"
        return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 12, written: 8}}


DIALECTS = {"openai": OpenAI(), "anthropic": Anthropic(), "gemini": Gemini()}
