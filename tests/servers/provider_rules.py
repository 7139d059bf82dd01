"""What a real provider refuses in a request. Each check raises `Refusal`."""

import json
import re
from typing import Any

Json = dict[str, Any]


class Refusal(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Refusal(complaint)


def check_name(name: Any) -> None:
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(name)), f"{name!r} is no valid name or id")


def check_schema(schema: Json) -> None:
    require(schema.get("type") == "object", "a tool's schema must be of an object")
    require(not {"oneOf", "anyOf", "allOf"} & set(schema), "a tool's schema has a union as root")
    large = re.search(r'"max(Items|Length)": \d{4}', json.dumps(schema))
    require(not large, "the tools' grammar has too many repetitions")


def check_tools(tools: list[Json], schema_key: str) -> None:
    require(len({tool["name"] for tool in tools}) == len(tools), "two tools have one name")
    for tool in tools:
        check_name(tool["name"])
        check_schema(tool[schema_key])


def check_chat(body: Json, arguments_type: type) -> None:
    """For OpenAI, which takes a call's arguments as text, and Ollama, which takes an object."""
    check_tools([tool["function"] for tool in body.get("tools", [])], "parameters")
    waiting: list[str] = []
    previous = "assistant"
    for place, message in enumerate(body["messages"]):
        role = message["role"]
        require(isinstance(message["content"], str), "content must be text")
        if role == "system":
            require(place == 0, "the system message must come first")
            continue
        if role == "tool":
            require(message["tool_call_id"] in waiting, "a result answers no call")
            waiting.remove(message["tool_call_id"])
        else:
            require(not waiting, "a call has no result")
            require(role != previous, "the roles must alternate")
        for call in message.get("tool_calls", []):
            require(call["id"] and call["id"] not in waiting, "a call needs an id of its own")
            check_name(call["function"]["name"])
            arguments = call["function"]["arguments"]
            require(isinstance(arguments, arguments_type), "arguments have the wrong type")
            parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
            require(isinstance(parsed, dict), "arguments must be an object")
            waiting.append(call["id"])
        previous = role
    require(not waiting and previous != "assistant", "there is nothing to reply to")


def check_messages(body: Json) -> None:
    """For Anthropic."""
    require(body["max_tokens"] > 0, "max_tokens must be positive")
    check_tools(body.get("tools", []), "input_schema")
    require(len(body["messages"]) % 2, "the last message must be the user's")
    waiting: list[str] = []
    used: set[str] = set()
    for place, message in enumerate(body["messages"]):
        require(message["role"] == ("user", "assistant")[place % 2], "the roles must alternate")
        require(message["content"], "a message is empty")
        blocks = message["content"]
        answered = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        require(set(answered) == set(waiting), "a tool_use has no tool_result right after it")
        rest, waiting = blocks[len(waiting) :], []
        for block in rest:
            require(block["type"] != "tool_result", "a tool_result answers no tool_use")
            require(block["type"] != "text" or block["text"].strip(), "a text block is empty")
            require(block["type"] != "thinking" or block["signature"], "thinking is not signed")
            if block["type"] == "tool_use":
                check_name(block["id"])
                check_name(block["name"])
                require(isinstance(block["input"], dict), "input must be an object")
                require(block["id"] not in used, "tool_use ids must be unique")
                used.add(block["id"])
                waiting.append(block["id"])


def refusal_of(provider: str, body: Json) -> str | None:
    try:
        require(body["model"], "no model is named")
        if provider == "anthropic":
            check_messages(body)
        else:
            check_chat(body, str if provider == "openai" else dict)
    except (Refusal, KeyError, TypeError, ValueError) as fault:
        return repr(fault)
    return None
