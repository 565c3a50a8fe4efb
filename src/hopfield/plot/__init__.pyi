from .figures import check_format as check_format
from .figures import new_axes as new_axes
from .figures import save as save
