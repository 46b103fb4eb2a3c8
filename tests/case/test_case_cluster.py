"""Indexing on a real Dask scheduler, with its workers on this machine."""

import pytest
from evidence_kit import answer, archive, crop_of, fill, jpeg, unread

from tiepoint.engine import Case
from tiepoint.engine.errors import SettingError, TiepointError
from tiepoint.engine.indexing import indexer


def test_a_cluster_that_loses_a_worker_makes_the_same_case(empty_case, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    pytest.importorskip("cryptography", reason="Dask makes the test's certificates with it")
    monkeypatch.setattr(indexer, "BATCH_FILES", 1)
    monkeypatch.setattr("tiepoint.engine.progress.REPORT_EVERY", 0)
    files = {f"{seed}.jpg": jpeg(seed) for seed in range(16)}
    folder = fill(
        tmp_path / "e", files | {"a.zip": archive({"c.jpg": crop_of(1)}), "b.txt": b"x", "c.jpg": jpeg(0)[:40]}
    )
    empty_case.index(folder, jobs=1)

    security = distributed.Security.temporary()
    certificates = {
        "ca-file": security.tls_ca_file,
        "client.cert": security.tls_client_cert,
        "client.key": security.tls_client_key,
    }
    fill(tmp_path, {name: text.encode() for name, text in certificates.items()})
    settings = {f"distributed.comm.tls.{name}": str(tmp_path / name) for name in certificates}
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with (
        pytest.importorskip("dask.config").set(settings),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, security=security, **place) as cluster,
        Case(tmp_path / "remote") as remote,
    ):
        victims = [cluster.workers[0].process.process]

        def kill_a_worker(progress):
            if progress.total and progress.done and victims:
                assert progress.done < progress.total
                victims.pop().kill()

        status = remote.index(folder, jobs=1, scheduler=cluster.scheduler_address, progress=kill_a_worker)

        assert cluster.scheduler_address.startswith("tls://127.0.0.1")
        assert (victims, status, unread(remote)) == ([], empty_case.status(), unread(empty_case))
        assert answer(remote, jpeg(1)) == answer(empty_case, jpeg(1))

        monkeypatch.setattr("tiepoint.engine.indexing.cluster._makings", lambda: ("0.1", "other codebooks"))
        with pytest.raises(TiepointError, match="another Tiepoint"):
            remote.index(fill(folder, {"new.jpg": jpeg(50)}), scheduler=cluster.scheduler_address)


def test_evidence_never_leaves_the_machine_in_the_clear():
    from tiepoint.engine.indexing.cluster import check_address

    for address in ("tcp://cluster.invalid:8786", "cluster.invalid:8786"):
        with pytest.raises(SettingError, match="tls://"):
            check_address(address)
    check_address("127.0.0.1:8786")
