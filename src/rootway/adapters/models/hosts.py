"""How to reach the hosts that a LiteLLM config names by a prefix, where they speak a wire format that we have."""

from typing import Final

from msgspec import Struct


class Host(Struct, frozen=True):
    api: str
    key_env: str | None
    """The variable that holds the key for the host's own address."""
    url: str | None = None
    path: str = ""
    """What follows a configured address."""
    needs_url: bool = False


_OLLAMA: Final = Host("openai", None, "http://localhost:11434/v1", "/v1")
_SELF_HOSTED: Final = Host("openai", None, needs_url=True)

HOSTS: Final = {
    "openai": Host("openai", "OPENAI_API_KEY"),
    "anthropic": Host("anthropic", "ANTHROPIC_API_KEY"),
    "gemini": Host("gemini", "GEMINI_API_KEY"),
    "azure": Host("openai", "AZURE_API_KEY", path="/openai/v1", needs_url=True),
    "cerebras": Host("openai", "CEREBRAS_API_KEY", "https://api.cerebras.ai/v1"),
    "deepinfra": Host("openai", "DEEPINFRA_API_KEY", "https://api.deepinfra.com/v1/openai"),
    "deepseek": Host("openai", "DEEPSEEK_API_KEY", "https://api.deepseek.com/beta"),
    "groq": Host("openai", "GROQ_API_KEY", "https://api.groq.com/openai/v1"),
    "mistral": Host("openai", "MISTRAL_API_KEY", "https://api.mistral.ai/v1"),
    "openrouter": Host("openai", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1"),
    "perplexity": Host("openai", "PERPLEXITYAI_API_KEY", "https://api.perplexity.ai"),
    "sambanova": Host("openai", "SAMBANOVA_API_KEY", "https://api.sambanova.ai/v1"),
    "together_ai": Host("openai", "TOGETHER_API_KEY", "https://api.together.ai/v1"),
    "xai": Host("openai", "XAI_API_KEY", "https://api.x.ai/v1"),
    "ollama": _OLLAMA,
    "ollama_chat": _OLLAMA,
    **dict.fromkeys(("hosted_vllm", "litellm_proxy", "llamafile", "lm_studio", "openai_like"), _SELF_HOSTED),
}

_FAMILIES: Final = {"openai": ("gpt-", "chatgpt-", "o1", "o3", "o4", "ft:gpt-"), "anthropic": ("claude-",)}
_ENDPOINTS: Final = ("/chat/completions", "/messages")


def split_model(name: str) -> tuple[str, str]:
    """The prefix, which is empty where it cannot be told, and the name that the host knows the model by."""
    prefix, slash, model = name.partition("/")
    if slash:
        return prefix, model
    return next((host for host, starts in _FAMILIES.items() if name.startswith(starts)), ""), name


def base_url(host: Host, configured: str) -> str:
    url = configured.rstrip("/")
    for endpoint in _ENDPOINTS:
        url = url.removesuffix(endpoint)
    return url.removesuffix(host.path) + host.path
