package cepbench.kit;

/**
 * How an engine has taken a query.
 *
 * @param translation the query in the engine's own language, for the result set; or null
 * @param isValuesOnly whether the query's own text gives no time, trigger and target
 */
public record Accepted(String translation, boolean isValuesOnly) {
    public static final Accepted PLAINLY = new Accepted(null, false);
}
