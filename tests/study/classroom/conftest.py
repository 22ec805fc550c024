import pytest

from taptone.study.classroom.host import Host
from taptone.study.study import open_study

TASKS = {
    "material": 'kind = "material"\nrooms = ["booth"]\ncircles = [3]\nsteps = [0]\nblocks_per_room = 1\n'
    "gap_s = [0, 0]\ntraining = { first_rounds = 1, rounds_before_each_block = 0 }",
    "rating": 'kind = "rating"\nsounds = ["W1", "W2", "W3"]',
}


@pytest.fixture
def start_host():
    """Starts hosts on loopback. Each keeps what it `played`, and the `problems` that it reported."""
    hosts = []

    def start(port=0, **options):
        played, problems = [], []
        hosts.append(host := Host(played.append, problems.append, "127.0.0.1", port, **options))
        host.played, host.problems = played, problems
        return host

    yield start
    for host in hosts:
        host.close()


@pytest.fixture
def host(start_host):
    return start_host()


@pytest.fixture
def small_study(tmp_path):
    def make(kind):
        (tmp_path / f"{kind}.toml").write_text(f'title = "<b>Test"\nseed = 1\n[task]\n{TASKS[kind]}')
        return open_study(tmp_path / f"{kind}.toml")

    return make
