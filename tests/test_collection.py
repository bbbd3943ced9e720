"""Fitting a collection and predicting in its style, with the real encoder and FAISS."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from kprag import Document, Predictor, evaluate, read_documents
from kprag.errors import InputError, OutputError
from kprag.retrieval.encoder import ENGLISH, load_encoder

BEES = Document(
    "We counted bumblebees and solitary bees on green roofs across the city for two summers.",
    "Bees on green roofs",
    ["green roofs", "Hymenoptera Studies"],
    "bees",
)


def rows(predictor, documents):
    return [prediction.to_dict() for prediction in predictor.predict_many(documents)]


def test_an_index_beats_no_index_and_gives_absent_phrases(index, new):
    fitted, bare = (
        evaluate(new, p.predict_many(new)) for p in (Predictor.load(index), Predictor())
    )
    assert fitted["all F1@M"] > bare["all F1@M"] + 0.1
    assert fitted["absent F1@M"] > 0.3


def test_the_same_data_gives_the_same_result_before_and_after_saving(index, labelled, new):
    assert rows(Predictor().fit(labelled), new) == rows(Predictor.load(index), new)


def test_a_result_does_not_depend_on_its_batch(index, new):
    predictor = Predictor.load(index)
    alone = [predictor.predict(document).to_dict() for document in new]
    mixed = rows(predictor, ["", *reversed(new)] * 5)
    assert mixed[0]["keyphrases"] == []
    assert mixed[len(new) : 0 : -1] == alone


def test_ranked_has_ten_phrases_of_each_kind(index, new):
    predictor = Predictor.load(index)
    [query] = predictor.model.queries(new[:1])
    keys = map(predictor.model.language.key, predictor.predict(new[0]).ranked)
    present = [bool(query.text.find(key)) for key in keys]
    assert min(present.count(True), present.count(False)) >= 10


@pytest.mark.parametrize("body", [BEES.body, BEES.body.upper(), f"{BEES.body} Reprinted."])
def test_a_document_and_its_near_copies_never_get_its_own_labels(index, body):
    predictor = Predictor.load(index).add([BEES])
    assert "Hymenoptera Studies" not in predictor.predict(Document(body, BEES.title)).ranked


def test_an_added_term_is_suggested_at_once_in_the_collections_spelling(index):
    text = "Wild bees on rooftops\nOur hymenoptera study asks which bees nest on a green roof."
    predictor = Predictor.load(index).add([BEES])
    found = {phrase.text: phrase.new for phrase in predictor.predict(text)}
    assert found["Hymenoptera Studies"] is False
    assert "Hymenoptera Studies" not in predictor.remove("bees").predict(text).ranked


def test_adding_replaces_by_id_and_encodes_nothing_else(index, labelled, monkeypatch, tmp_path):
    predictor, encoder, encoded = Predictor.load(index), load_encoder(ENGLISH), []
    predictor.predict("The encoder is checked once.")
    monkeypatch.setenv("KPRAG_CACHE", str(tmp_path))
    encode = encoder.topics
    monkeypatch.setattr(encoder, "topics", lambda texts: encoded.extend(texts) or encode(texts))
    predictor.add([replace(BEES, id=labelled[0].id)])
    stored = {document.id: document.title for document in predictor.model.index}
    assert (len(stored), stored[labelled[0].id]) == (len(labelled), BEES.title)
    assert encoded == [BEES.text]


def set_aside(folder):
    return [list(read_documents(file)) for file in sorted(folder.parent.glob("*-replaced-*"))]


def test_a_record_whose_id_goes_to_an_unrelated_text_is_kept_aside(own_index, labelled):
    corrected = replace(labelled[1], title="", keyphrases=["corrected"])
    predictor = Predictor.load(own_index).add([corrected, replace(BEES, id=labelled[5].id)])
    predictor.save(own_index)
    predictor.remove(labelled[2].id).save(own_index)
    [[kept]] = set_aside(own_index)
    assert (kept.id, kept.text) == (labelled[5].id, labelled[5].text)
    assert kept.keyphrases == labelled[5].keyphrases


def test_a_refused_save_sets_nothing_aside(own_index, labelled):
    late = Predictor.load(own_index).add([replace(BEES, id=labelled[5].id)])
    Predictor.load(own_index).remove(labelled[2].id).save(own_index)
    with pytest.raises(OutputError, match="another program"):
        late.save(own_index)
    assert set_aside(own_index) == []


def test_a_new_fit_keeps_aside_the_records_that_it_lacks(own_index, labelled):
    renumbered = [replace(document, id=f"new-{document.id}") for document in labelled[:3]]
    for documents in (labelled[:3], renumbered):
        Predictor().fit(documents).save(own_index)
    [kept] = set_aside(own_index)
    assert [document.text for document in kept] == [document.text for document in labelled[3:]]


def test_encoding_resumes_after_an_interruption(monkeypatch, tmp_path):
    monkeypatch.setenv("KPRAG_CACHE", str(tmp_path))
    encoder, texts, calls = load_encoder(ENGLISH), [f"note {n}" for n in range(300)], []
    encode = encoder.topics
    encoder.encode_collection(["The encoder signs its vectors once."])

    def interrupted(batch):
        calls.append(len(batch))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return encode(batch)

    monkeypatch.setattr(encoder, "topics", interrupted)
    with pytest.raises(KeyboardInterrupt):
        encoder.encode_collection(texts)
    vectors = encoder.encode_collection(texts)
    assert calls == [256, 44, 44]
    np.testing.assert_allclose(vectors[[0, -1]], list(encode([texts[0], texts[-1]])), atol=1e-3)


def test_the_encoder_reads_a_long_text_to_its_end():
    start = "The committee met and approved the minutes. " * 60
    plain, longer, topic = load_encoder(ENGLISH).encode(
        [start, start + "Volcanoes erupt and lava flows. " * 60, "volcanoes"]
    )
    assert longer @ topic > plain @ topic + 0.2


@pytest.mark.parametrize("size", [1, 2, 5, 9])
def test_a_tiny_collection_does_no_harm(labelled, size):
    rest = labelled[10:]
    tiny, bare = (
        evaluate(rest, p.predict_many(rest))["all F1@M"]
        for p in (Predictor().fit(labelled[:size]), Predictor())
    )
    assert tiny > bare - 0.02


def test_a_collection_of_copies_can_be_fitted():
    predictor = Predictor().fit([replace(BEES, id=str(n)) for n in range(12)])
    assert "green roofs" in predictor.predict("Plants for green roofs").ranked


def test_the_estimate_is_not_fooled_by_labels_that_can_only_be_memorised(labelled):
    rng = np.random.default_rng(0)
    noise = [replace(d, keyphrases=list(map(str, rng.choice(d.body.split(), 4)))) for d in labelled]
    twice = noise + [replace(d, body=f"{d.body} Reprinted.", id=f"{d.id}b") for d in noise]
    assert Predictor().fit(twice).model.estimate.f1 < 0.2


def test_unlabelled_documents_are_refused():
    with pytest.raises(InputError, match="No document has both text and keyphrases"):
        Predictor().fit(["Only a text."])


def test_only_the_collections_terms(index, new):
    chosen = [p for row in Predictor.load(index, only="collection").predict_many(new) for p in row]
    assert chosen
    assert not any(phrase.new for phrase in chosen)
    assert any(phrase.new for row in Predictor.load(index).predict_many(new) for phrase in row)


def test_a_list_of_terms_maps_synonyms_and_a_ban_removes(tmp_path):
    terms = tmp_path / "terms.txt"
    terms.write_text("Bombus; bumblebee\r\nRoof Gardens; green roof\r\nCities\r\nTrains\r\n")
    assert set(Predictor(only=terms).predict(BEES).ranked) == {"Bombus", "Roof Gardens", "Cities"}
    assert "Bombus" not in Predictor(only=terms, ban=["bombus"]).predict(BEES).ranked
    assert "green roofs" not in Predictor(ban=["Green Roof"]).predict(BEES).ranked


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("WHO", "People who smoke die young.", False),
        ("WHO", "Smoking kills, says the WHO.", True),
        ("AIDS", "Hearing aids help.", False),
        ("Anemia, Sickle Cell", "We treat anemia, sickle cell and other kinds.", True),
        ("one two three four five six seven", "Say one two three four five six seven.", True),
    ],
)
def test_what_counts_as_a_mention_of_a_listed_term(term, text, found):
    assert [phrase.text for phrase in Predictor(only=[term]).predict(text)] == [term] * found


def test_a_ban_outlives_an_update(index):
    predictor = Predictor.load(index, ban=iter(["green roofs"]))
    assert "green roofs" not in predictor.predict(BEES).ranked
    assert "green roofs" not in predictor.add([BEES]).predict(BEES).ranked


def test_an_unrelated_text_gets_none_of_the_collections_subjects(index):
    chosen = Predictor.load(index).predict("Invoice 2231. Please pay within thirty days.")
    assert all(phrase.present or phrase.score < 0.3 for phrase in chosen)


def test_a_predictor_can_be_sent_to_another_process(index, new):
    predictor = Predictor.load(index)
    expected = rows(predictor, new[:1])
    assert rows(pickle.loads(pickle.dumps(predictor)), new[:1]) == expected


def test_a_record_with_no_words_is_left_out_and_a_wrong_language_is_named(caplog):
    french = Document("Nous comptons les abeilles dans les jardins de la ville.", "", ["abeilles"])
    predictor = Predictor().fit([Document("???", "", ["cats"]), french])
    assert list(predictor.model.index) == [french]
    assert predictor.model.estimate is None
    assert "--language fr" in caplog.text


def test_a_reason_gives_the_passage_or_the_records(index, labelled, new):
    chosen = list(Predictor.load(index, explain=True).predict(new[0]))
    present = next(phrase for phrase in chosen if phrase.present)
    start, end = present.spans[-1]
    assert new[0].text[start:end].lower()[:-1] in present.reason.lower()
    absent = next(phrase for phrase in chosen if not phrase.present)
    cited = [document for document in labelled if f"({document.id})" in absent.reason]
    assert cited
    assert all(absent.text in document.keyphrases for document in cited)


def test_a_french_index_remembers_its_language(tmp_path):
    documents = [
        Document("Nous comptons les abeilles dans les jardins de la ville.", "", ["écologie"]),
        Document("Les batteries stockent le courant des panneaux solaires.", "", ["énergie"]),
    ]
    Predictor(language="fr").fit(documents).save(tmp_path / "fr")
    ranked = Predictor.load(tmp_path / "fr").predict("Les papillons aiment l'herbe du parc.").ranked
    assert "herbe" in ranked
    assert ranked.index("écologie") < ranked.index("énergie")


def test_cached_vectors_are_not_reused_by_a_changed_encoder(monkeypatch):
    before, after = (type(load_encoder(ENGLISH, "cpu"))() for _ in range(2))
    monkeypatch.setattr(after, "topics", lambda texts: (-vector for vector in before.topics(texts)))
    assert np.array_equal(before.encode_collection(["Bees."]), -after.encode_collection(["Bees."]))
