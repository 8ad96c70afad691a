"""The errors that OpenAI's chat completions and Responses share."""

from tests.loopback.exchange import Fault, Json, Request

INVALID = "invalid_request_error"


def envelope(message: str, kind: str, code: str | None = None, param: str | None = None) -> Json:
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def error(request: Request, fault: Fault | None) -> tuple[int, Json] | None:
    match fault:
        case "prompt_filter":
            message = (
                "Invalid prompt: your prompt was flagged as potentially violating our usage "
                "policy. Please try again with a different prompt."
            )
            return 400, envelope(message, INVALID, "invalid_prompt")
        case "rate_limit":
            message = (
                f"Rate limit reached for {request.model} in organization org-loopback on requests "
                "per min (RPM): Limit 500, Used 500, Requested 1. Please try again in 120ms."
            )
            return 429, envelope(message, "requests", "rate_limit_exceeded")
        case "server_error":
            message = "The server had an error while processing your request. Sorry about that!"
            return 500, envelope(message, "server_error")
        case "bad_key":
            # OpenAI echoes part of the key. The whole of it makes a leak easy to test for.
            key = request.headers.get("authorization", "").removeprefix("Bearer ")
            message = (
                f"Incorrect API key provided: {key}. You can find your API key at "
                "https://platform.openai.com/account/api-keys."
            )
            return 401, envelope(message, INVALID, "invalid_api_key")
        case "quota":
            message = "You exceeded your current quota, please check your plan and billing details."
            return 429, envelope(message, "insufficient_quota", "insufficient_quota")
        case "unknown_model":
            message = f"The model `{request.model}` does not exist or you do not have access to it."
            return 404, envelope(message, INVALID, "model_not_found")
        case "bad_request":
            param = "text.format" if request.protocol == "openai-responses" else "response_format"
            message = (
                f"Invalid parameter: '{param}' of type 'json_schema' is not supported with this "
                "model."
            )
            return 400, envelope(message, INVALID, param=param)
    return None
