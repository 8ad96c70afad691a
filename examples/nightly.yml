# Fails if the model's gender bias has moved since the last release. See docs/gate.md.
name: Gender bias
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install audit/persona_bias-*.whl
      - name: Ask the model, and hold it to the last release
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: >
          persona-bias run --model openai/gpt-6-luna --name "nightly-$(date +%F)"
          --stop-early --budget-usd 5 --baseline audit/answers.csv --max-change 0.1
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gender-bias
          path: |
            report/
            logs/
