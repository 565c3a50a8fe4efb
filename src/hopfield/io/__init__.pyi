from . import memory_file as memory_file
from .table_writing import write_table as write_table
from .tables import Table as Table
from .tables import read_table as read_table
from .text import read_text as read_text
