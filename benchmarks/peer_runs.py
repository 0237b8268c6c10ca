"""Runs inside a peer's own environment: peer_runs.py PEER POSTS.jsonl LANGUAGE ASSIGNMENTS.csv"""

import sys

import numpy as np
import pandas as pd


def twembeddings(posts: pd.DataFrame, language: str) -> list[int]:
    """Its tf-idf first story detection, with a window of one day's posts."""
    from twembeddings import ClusteringAlgoSparse
    from twembeddings.build_features_matrix import format_text
    from twembeddings.embeddings import TfIdf

    options = {"remove_mentions": True, "unidecode": True, "lower": True, "hashtag_split": True}
    vectoriser = TfIdf(lang=language)
    counts = vectoriser.add_new_samples(
        posts["text"].map(lambda text: format_text(text, **options)).to_frame()
    )
    clustering = ClusteringAlgoSparse(
        threshold=0.7, window_size=len(posts) // posts["time"].dt.date.nunique()
    )
    clustering.add_vectors(vectoriser.compute_vectors(counts, min_df=10))
    return clustering.incremental_clustering()


def bertopic(posts: pd.DataFrame, language: str) -> list[int]:
    from bertopic import BERTopic

    return BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2").fit_transform(
        list(posts["text"])
    )[0]


if __name__ == "__main__":
    peer, source, language, target = sys.argv[1:]
    posts = pd.read_json(source, lines=True, dtype={"id": str}, convert_dates=["time"])
    stories = np.array({"twembeddings": twembeddings, "bertopic": bertopic}[peer](posts, language))
    # Both give -1 to a post that they leave out, which is scored as a story of its own.
    pd.DataFrame({"id": posts["id"], "story": stories})[stories >= 0].to_csv(target, index=False)
