from .builder import RESPONDENTS as RESPONDENTS
from .builder import create_demo as create_demo
from .respondents import simulate_interviews as simulate_interviews
from .respondents import simulated_number as simulated_number
