# Makes one small paid call to each vendor whose key is among the repository's secrets. It runs only by hand.
name: Try the vendors

on:
  workflow_dispatch:
    inputs:
      providers:
        description: Presets or VENDOR:MODEL, with spaces between. Empty tries each vendor's cheapest.
        required: false

permissions:
  contents: read
concurrency: try

jobs:
  try:
    runs-on: ubuntu-latest
    timeout-minutes: 60 # The slowest research preset may take 50.
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install --quiet -r requirements.txt
      - name: Try them
        run: |
          read -ra names <<< "$PROVIDERS"
          python -m bench providers --try "${names[@]}"
        shell: bash
        env: # A test holds this list to the vendors' modules.
          PROVIDERS: ${{ inputs.providers }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BRAVE_API_KEY: ${{ secrets.BRAVE_API_KEY }}
          EXA_API_KEY: ${{ secrets.EXA_API_KEY }}
          GOOGLE_API_KEY: ${{ secrets.GOOGLE_API_KEY }}
          LINKUP_API_KEY: ${{ secrets.LINKUP_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          PARALLEL_API_KEY: ${{ secrets.PARALLEL_API_KEY }}
          PERPLEXITY_API_KEY: ${{ secrets.PERPLEXITY_API_KEY }}
          SERP_API_KEY: ${{ secrets.SERP_API_KEY }}
          TAVILY_API_KEY: ${{ secrets.TAVILY_API_KEY }}
          YDC_API_KEY: ${{ secrets.YDC_API_KEY }}
          FIRECRAWL_API_KEY: ${{ secrets.FIRECRAWL_API_KEY }}
          SERPER_API_KEY: ${{ secrets.SERPER_API_KEY }}
          XAI_API_KEY: ${{ secrets.XAI_API_KEY }}
          DATAFORSEO_LOGIN: ${{ secrets.DATAFORSEO_LOGIN }}
          DATAFORSEO_PASSWORD: ${{ secrets.DATAFORSEO_PASSWORD }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
      - name: Keep the saved replies
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: replies
          path: askbench-replies
          if-no-files-found: ignore
