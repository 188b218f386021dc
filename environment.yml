name: hardattn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget>=0.9,<1
  - chardet>=7.4.3,<8
  - conllu>=5,<7
  - distributed>=2025.1
  - filelock>=3.24.2,<5
  - ipykernel>=6.29,<8
  - ipython>=8.20,<10
  - ipywidgets>=8.1,<9
  - jinja2>=3.1.2,<4
  - jupyterlab>=4.4,<5
  - latex2mathml>=3.77,<4
  - loky>=3.5,<4
  - lxml>=5,<7
  - matplotlib-base>=3.9,<4
  - nbconvert-core>=7.16.5,<8
  - nbformat>=5.10,<6
  - numba>=0.61,<1
  - numpy>=2,<3
  - openpyxl>=3.1,<4
  - pandas>=2.2.2,<4
  - papermill>=2.6,<3
  - pooch>=1.8,<2
  - pydantic>=2.8,<3
  - pygments>=2.17,<3
  - pytorch-cpu>=2.6,<3
  - pyyaml>=6,<7
  - rapidfuzz>=3.9,<5
  - safetensors>=0.5,<1
  - seaborn-base>=0.13,<1
  - tqdm>=4.66,<5
  - pip
  - pip:
      # pip adds only what is not above: linse, which conda-forge lacks, and the tools for tests.
      - --editable .[dev]
