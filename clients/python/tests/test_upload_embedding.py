"""An export of the stored embedding shows what the server received."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import fairseed


@pytest.fixture(scope="module")
def vectors(tables):
    """Not in the graph's order, and with a mean of 0, since the server centers them."""
    ids = tables[1].id[::-1]
    half = np.random.default_rng(1).integers(-8, 9, (len(ids) // 2, 3)) / 4
    return pd.DataFrame(np.vstack([half, -half]), index=pd.Index(ids, name="id"))


def assert_holds(client, embedding, vectors):
    stored = pd.read_csv(io.BytesIO(client.export_embedding(embedding)), index_col="id")
    assert embedding.uploaded and embedding.people_without_vector == 0
    assert np.allclose(stored.loc[vectors.index], vectors, atol=1e-6)


def test_vectors_come_from_memory(client, town, vectors):
    table = vectors.rename(columns=str).reset_index()
    for source in (vectors, table, pa.table(table)):
        assert_holds(client, client.upload_embedding(town, source), vectors)
    for ids in (vectors.index, list(vectors.index), table.id, table[["id"]]):
        assert_holds(client, client.upload_embedding(town, vectors.to_numpy(), ids), vectors)


def test_vectors_come_from_files(client, town, vectors, tmp_path):
    table, matrix, ids = (tmp_path / name for name in ("v.csv", "v.npy", "v.ids.csv"))
    vectors.to_csv(table)
    np.save(matrix, vectors.to_numpy(np.float32))
    vectors[[]].to_csv(ids)
    assert_holds(client, client.upload_embedding("town", table), vectors)
    assert_holds(client, client.upload_embedding("town", str(matrix), ids), vectors)
    assert_holds(client, client.upload_embedding("town", matrix, vectors.index), vectors)


def test_a_files_encoding_is_passed_on(client, tmp_path):
    graph = client.upload_graph("accents", pd.DataFrame({"source": ["zoé"], "target": ["léa"]}))
    vectors = pd.DataFrame([[1.0, 2.0], [-1.0, -2.0]], index=pd.Index(["zoé", "léa"], name="id"))
    vectors.to_csv(tmp_path / "v.csv", encoding="windows-1252")
    embedding = client.upload_embedding(graph, tmp_path / "v.csv", encoding="windows-1252")
    assert_holds(client, embedding, vectors)


def test_uploaded_vectors_choose_seeds(client, town, vectors):
    embedding = client.upload_embedding(town, vectors[10:])
    assert (embedding.dimensions, embedding.people_without_vector) == (3, 10)
    plan = client.find_fair_seeds(
        town, k=4, method="normal-embedding", embedding={"stored": embedding}
    )
    assert len(plan.seeds) == 4
    assert plan.message.request.embedding.stored == embedding.name


def test_bad_vectors_are_refused(client, town, vectors):
    matrix = vectors.to_numpy()
    with pytest.raises(fairseed.Error, match="needs a list with the id of each row"):
        client.upload_embedding(town, matrix)
    with pytest.raises(fairseed.Error, match="300 rows, and its list has 2 ids"):
        client.upload_embedding(town, matrix, vectors.index[:2])
    with pytest.raises(fairseed.Error, match="NOT_FOUND"):
        client.upload_embedding("nowhere", vectors)
    with pytest.raises(TypeError, match="a set has no order"):
        client.upload_embedding(town, matrix, set(vectors.index))
    with pytest.raises(TypeError, match="keys or its values"):
        client.upload_embedding(town, matrix, {id: row for row, id in enumerate(vectors.index)})
    with pytest.raises(TypeError, match="vectors: give a DataFrame"):
        client.upload_embedding(town, matrix.tolist(), vectors.index)
