"""A complete site over weeks, judged against its true water by the four rules of faults.md.

plants.py has the sites, works.py their water and instruments, staff.py the people, episodes.py
what goes wrong, rules.py the judge, and story.py puts them together from a seed.
"""
