# The quick part of scripts/lint, with the same versions of the tools. Enable it with `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: lint
        name: Format, and check style and layers
        entry: scripts/lint --fix --quick
        language: unsupported_script
        pass_filenames: false
