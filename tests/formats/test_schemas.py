"""Exports against the standards' own files."""

import json
from dataclasses import replace

from lxml import etree
from pyld import jsonld

from annotator.formats.writers.entries import NameRecord
from tests.formats.test_writers import ENTRIES, JOURNEY, OTHER, written

WITH_FIELDS = replace(JOURNEY, own_fields={"話数": "2", "<権利>": "可"})
NAMED = [ENTRIES[0]._replace(about=NameRecord(4, "近江八幡市", "滋賀県", ["geonames:1854371"])), ENTRIES[1]]
SAMPLES = [[entry._replace(programme=programme) for entry in NAMED] for programme in (WITH_FIELDS, OTHER)]


def test_ebucore_is_valid(shared_data):
    class Beside(etree.Resolver):
        def resolve(self, url, public_id, context):
            return self.resolve_filename(str(shared_data / "schemas" / url.rpartition("/")[2]), context)

    (parser := etree.XMLParser(no_network=True)).resolvers.add(Beside())
    schema = etree.XMLSchema(etree.parse(shared_data / "schemas" / "ebucore-1.9.xsd", parser))
    for entries in SAMPLES:
        schema.assertValid(etree.fromstring(written("ebucore", entries)))


def test_every_term_of_a_web_annotation_means_something_in_its_context(shared_data):
    def load(url, options):
        assert url == "http://www.w3.org/ns/anno.jsonld"
        return {
            "contextUrl": None,
            "documentUrl": url,
            "document": json.loads((shared_data / "schemas" / "anno.jsonld").read_text()),
        }

    def values(node):
        if isinstance(node, dict):
            return [value for name, inner in node.items() if name != "@context" for value in values(inner)]
        return [value for inner in node for value in values(inner)] if isinstance(node, list) else [str(node)]

    for entries in SAMPLES:
        document, options = json.loads(written("web-annotation", entries)), {"documentLoader": load, "base": None}
        expanded = jsonld.expand(document, options)
        assert sorted(values(jsonld.compact(expanded, document["@context"], options))) == sorted(values(document))
        assert json.dumps(expanded).count('"http://www.w3.org/ns/oa#Annotation"') == len(entries)
