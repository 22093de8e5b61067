package cepbench.kit;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A value of the contract, as docs/native.md spells it in JSON. */
record Json(JsonElement element) {
    Json get(String field) {
        JsonElement value = element.getAsJsonObject().get(field);
        return new Json(value == null ? JsonNull.INSTANCE : value);
    }

    /** The name of a variant's case: a string, or the only key of an object. */
    String caseName() {
        return element.isJsonObject() ? element.getAsJsonObject().keySet().iterator().next() : text();
    }

    Json payload() {
        return element.isJsonObject() ? get(caseName()) : new Json(JsonNull.INSTANCE);
    }

    /** The constant that is named as this case is: {@code ALL_OF} for {@code AllOf}. */
    <T extends Enum<T>> T constant(Class<T> type) {
        return Enum.valueOf(type, caseName().replaceAll("(?<=.)([A-Z])", "_$1").toUpperCase(Locale.ROOT));
    }

    /** Null for an absent option. */
    <T> T optional(Function<Json, T> read) {
        return element.isJsonNull() ? null : read.apply(this);
    }

    <T> List<T> list(Function<Json, T> read) {
        List<T> items = new ArrayList<>();
        element.getAsJsonArray().forEach(item -> items.add(read.apply(new Json(item))));
        return Collections.unmodifiableList(items);
    }

    String text() {
        return element.getAsString();
    }

    int toInt() {
        return element.getAsInt();
    }

    long toLong() {
        return element.getAsLong();
    }

    boolean isTrue() {
        return element.getAsBoolean();
    }
}
