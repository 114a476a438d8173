"""`record` and `attach` are tested on the same JVMs and programs as the agent."""

from agent.conftest import agent, java, programs, pytest_generate_tests

__all__ = ["agent", "java", "programs", "pytest_generate_tests"]
