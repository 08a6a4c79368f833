"""Speed and error-rate measurements. Run each as `python -m benchmarks.NAME`."""
