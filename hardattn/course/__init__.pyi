from .checking import check as check
from .checking import solution as solution
from .source import show_source as show_source
from .toys import spelling_pairs as spelling_pairs
from .toys import toy_task as toy_task
from .toys import train_toy as train_toy
