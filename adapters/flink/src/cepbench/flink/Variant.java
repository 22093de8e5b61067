package cepbench.flink;

import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A case of one of the contract's variants: a string, or an object with a single key. */
record Variant(String name, JsonNode payload) {
    static Variant of(JsonNode json) {
        return json.isTextual()
                ? new Variant(json.textValue(), null)
                : new Variant(json.fieldNames().next(), json.elements().next());
    }

    boolean is(String wanted) {
        return name.equals(wanted);
    }
}
