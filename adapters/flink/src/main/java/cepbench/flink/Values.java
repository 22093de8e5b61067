package cepbench.flink;

import cepbench.kit.Operations;

/** The order of the language's values. */
final class Values {
    private Values() { }

    /** Of two values of one type. Null is the least. */
    static int compare(Object a, Object b) {
        if (a == null || b == null) {
            return Boolean.compare(a != null, b != null);
        }
        if (Operations.less(a, b)) {
            return -1;
        }
        return Operations.less(b, a) ? 1 : 0;
    }
}
