import subprocess
import sys
from pathlib import Path


def test_the_app_in_a_process_of_its_own():
    """A process that loads both Mesa and TensorFlow crashes. `pytest tests/mobile_app` lists each test."""
    folder = Path(__file__).with_name("mobile_app")
    ran = subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=short", folder])
    assert ran.returncode == 0
