name: hardattn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget>=0.9,<1
  - distributed>=2025.1
  - ipykernel>=6.29,<8
  - ipywidgets>=8.1,<9
  - jupyterlab>=4.4,<5
  - matplotlib-base>=3.9,<4
  - nbconvert-core>=7.16,<8
  - numba>=0.61,<1
  - numpy>=2,<3
  - openpyxl>=3.1,<4
  - pandas>=2.2,<4
  - papermill>=2.6,<3
  - pooch>=1.8,<2
  - pytorch-cpu>=2.6,<3
  - pyyaml>=6,<7
  - rapidfuzz>=3.9,<5
  - safetensors>=0.5,<1
  - seaborn-base>=0.13,<1
  - tqdm>=4.66,<5
  - pip
  - pip:
      - --editable .[dev]
