from . import io as io
from . import optimize as optimize
from . import plot as plot
from .errors import CapacityWarning as CapacityWarning
from .errors import FormatError as FormatError
from .progress import show_progress as show_progress
