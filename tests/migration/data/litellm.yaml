model_list:
  - model_name: smart
    litellm_params:
      model: openai/gpt-4o
      api_key: os.environ/OPENAI_API_KEY
      rpm: 500
    model_info:
      input_cost_per_token: 0.0000025
      output_cost_per_token: 1e-5
      max_input_tokens: 128000
  - model_name: fast
    litellm_params:
      model: gpt-4o-mini
      api_key: os.environ/OPENAI_API_KEY
  - model_name: smart
    litellm_params:
      model: anthropic/claude-sonnet-4-5
      api_key: a-literal-secret
      timeout: 90
  - model_name: home
    litellm_params:
      model: ollama_chat/qwen3:8b
      api_base: http://127.0.0.1:11434
    model_info:
      supports_vision: false
  - model_name: shared
    litellm_params:
      model: openai/meta-llama/Llama-3.1-8B
      litellm_credential_name: rack
  - model_name: elsewhere
    litellm_params:
      model: openai/qwen3
      api_base: os.environ/QWEN_BASE
  - model_name: cloud
    litellm_params:
      model: bedrock/amazon.nova-pro-v1:0
      aws_secret_access_key: another-literal-secret
  - model_name: vectors
    litellm_params:
      model: text-embedding-3-small
credential_list:
  - credential_name: rack
    credential_values:
      api_base: http://127.0.0.1:8000/v1/
router_settings:
  routing_strategy: latency-based-routing
general_settings:
  master_key: a-master-literal-secret
