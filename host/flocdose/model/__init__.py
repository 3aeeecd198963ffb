"""The Sugeno model: evaluation, its JSON file and MATLAB's .fis."""
