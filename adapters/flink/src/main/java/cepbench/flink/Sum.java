package cepbench.flink;

import java.math.BigDecimal;
import java.math.MathContext;

/** A sum of ints or of floats. What would overflow is set aside exactly, so that a mean is still right. */
final class Sum {
    private long ints;
    private double floats;
    private double roundingError;
    private BigDecimal overflow;

    void add(Number value) {
        if (value instanceof Long number) {
            long sum = ints + number;
            if (((ints ^ sum) & (number ^ sum)) < 0) {
                setAside(number < 0 ? -0x1p64 : 0x1p64);
            }
            ints = sum;
            return;
        }
        double number = value.doubleValue();
        double sum = floats + number;
        if (Double.isInfinite(sum)) {
            setAside(number);
            return;
        }
        // Neumaier's compensated summation.
        roundingError += Math.abs(floats) >= Math.abs(number) ? floats - sum + number : number - sum + floats;
        floats = sum;
    }

    long wrapped() {
        return ints;
    }

    double over(long divisor) {
        if (overflow == null) {
            return (ints + (floats + roundingError)) / divisor;
        }
        return overflow.add(BigDecimal.valueOf(ints)).add(new BigDecimal(floats)).add(new BigDecimal(roundingError))
                .divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128).doubleValue();
    }

    private void setAside(double amount) {
        overflow = new BigDecimal(amount).add(overflow == null ? BigDecimal.ZERO : overflow);
    }
}
