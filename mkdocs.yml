site_name: hopfield
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            members: true
            separate_signature: true
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - tutorial.md
  - choosing.md
  - Memories:
      - memories.md
      - command-line.md
      - rules.md
      - repair.md
      - temperature.md
      - continuous.md
      - phasor.md
      - association.md
      - scikit-learn.md
      - scaling.md
  - Laboratory:
      - analysis.md
      - gallery.md
  - Optimization:
      - optimization.md
      - constrained-problems.md
      - analog.md
  - PyTorch:
      - layers.md
      - energy-networks.md
  - Reference:
      - files.md
      - benchmarks.md
      - architecture.md
      - API:
          - api/memories.md
          - api/rules.md
          - api/dynamics.md
          - api/damage.md
          - api/analysis.md
          - api/optimize.md
          - api/nn.md
          - api/adapters.md
