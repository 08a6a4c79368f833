"""How sure a result is: resampling, intervals, tests, the verdict and health checks."""
