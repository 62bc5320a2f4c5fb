# The manual, for Zensical. `make docs` builds it in site/, and any warning fails the build.
site_name: arcbias
site_description: A Python workbench for dependency parsing
exclude_docs: theme/*.py

theme:
  font: false
  icon: {logo: lucide/network}
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]
extra_css: [theme/style.css]
extra:
  generator: false
  # Without a script of this name, the plugin `offline` would fetch one from the internet.
  polyfills: [theme/iframe-worker.js]

markdown_extensions:
  - def_list
  - pymdownx.superfences
  - tables
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - offline
  - include-markdown
  - macros:
      module_name: docs/theme/macros
      on_error_fail: true
      on_undefined: strict
      render_by_default: false
      force_render_paths: reference/*.md
  - mkdocstrings:
      handlers:
        python:
          paths: [lib]
          options:
            docstring_style: null
            extensions: [docs/theme/defaults.py]
            heading_level: 3
            inherited_members: true
            line_length: 84
            members: []
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start: index.md
  - Gallery: gallery.md
  - Tutorials:
      - tutorials/install.md
      - tutorials/parse-a-text.md
      - tutorials/first-study.md
  - How to:
      - how-to/train.md
      - how-to/parse.md
      - how-to/annotate.md
      - how-to/teach.md
      - how-to/evaluate.md
      - how-to/grid.md
      - how-to/optimize.md
      - how-to/vote.md
      - how-to/trace.md
      - how-to/draw.md
      - how-to/search.md
      - how-to/measure.md
      - how-to/query.md
      - how-to/diff.md
      - how-to/audit.md
      - how-to/negation.md
      - how-to/simplification.md
      - how-to/jobs.md
      - how-to/maltparser.md
      - how-to/clusters.md
      - how-to/releases.md
      - how-to/export.md
      - how-to/outside-parses.md
      - how-to/add-a-parser.md
      - how-to/add-a-system.md
      - how-to/add-an-encoding.md
      - how-to/add-a-study.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/algorithm-keys.md
      - reference/job-keys.md
      - reference/systems.md
      - reference/encodings.md
      - reference/features.md
      - reference/scores.md
      - reference/tables.md
      - reference/formats.md
      - reference/requests.md
      - reference/rules.md
      - reference/glossary.md
      - changelog.md
  - Explanation:
      - explanation/concepts.md
      - explanation/learners.md
      - explanation/method.md
      - explanation/findings.md
      - explanation/reproducing.md
      - explanation/experiments.md
      - explanation/benchmarks.md
      - explanation/architecture.md
      - explanation/development.md
