from .frames import find_column as find_column
from .frames import read_matrix as read_matrix
from .frames import read_table as read_table
from .patterns import read_patterns as read_patterns
from .text import read_text as read_text
