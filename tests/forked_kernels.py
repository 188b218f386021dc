"""Start the tests' Jupyter kernels from a process that has imported PyTorch and pandas already.

Those imports take longer than a small run of a notebook. Each kernel is still a new process that
imports hardattn itself. JupyterLab, sweeps and commands in a subprocess start ordinary kernels.
"""

import gc
import multiprocessing
import os
import sys
import threading

from jupyter_client import launcher

PRELOADED = [
    *("ipykernel.kernelapp", "ipykernel.debugger", "anywidget", "pydantic.main", "openpyxl"),
    *("torch", "numba.np.arraymath", "pandas", "matplotlib.pyplot", "seaborn"),
]


def launch_kernel(command, env, cwd=None, **options):
    """Stand in for jupyter_client's function of this name."""
    if command[0] != sys.executable or "ipykernel_launcher" not in command:
        return launcher.launch_kernel(command, env=env, cwd=cwd, **options)
    arguments = command[command.index("ipykernel_launcher") :]
    return ForkedKernel(arguments, dict(env), cwd or os.getcwd())


class ForkedKernel:
    """The part of `subprocess.Popen` that jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, arguments, environment, folder):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        ready = context.Event()
        self._process = context.Process(target=_serve, args=(arguments, environment, folder, ready))
        self._process.start()
        self.pid = self._process.pid
        # jupyter_client now notes the kernel's process group, which it later kills as a whole.
        if not ready.wait(120):
            self._process.kill()
            raise RuntimeError("The forked kernel did not start.")

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _serve(arguments, environment, folder, ready):
    import matplotlib
    from ipykernel.kernelapp import launch_new_instance

    os.setsid()
    ready.set()
    gc.freeze()  # A collection would copy every page that the kernel shares with its parent.
    threading.Thread(target=_end_with_the_tests, daemon=True).start()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # A kernel chooses this through the environment, which matplotlib has already read.
    matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"
    sys.argv = arguments
    start_up = ["__import__('kept_toys').install()"]  # The notebook must find no new names.
    launch_new_instance(parent_handle=os.getppid(), exec_lines=start_up)


def _end_with_the_tests():
    multiprocessing.parent_process().join()
    os._exit(1)
