from .converter import digitize as digitize
from .identification import identify as identify
from .restoration import restore as restore
