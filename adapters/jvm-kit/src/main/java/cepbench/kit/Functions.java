package cepbench.kit;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The query language's functions of numbers and times, and its casts, for an engine that calls Java
 * where its own language has no such function. Each gives null for a null argument.
 */
public final class Functions {
    private static final Pattern INT = Pattern.compile(" *[+-]?[0-9]+ *");
    private static final Pattern FLOAT = Pattern.compile(" *[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)? *");
    private static final int MOST_INT_DIGITS = 19;
    private static final int MOST_FLOAT_DIGITS = 400;

    private Functions() { }

    /** Null for a number that is not finite. */
    public static Double finite(Double x) {
        return x != null && Double.isFinite(x) ? x : null;
    }

    public static Long toInt(Object x) {
        if (x instanceof Boolean flag) {
            return flag ? 1L : 0L;
        }
        if (x instanceof Double number && number >= -0x1p63 && number < 0x1p63) {
            return number.longValue();
        }
        if (x instanceof String text && INT.matcher(text).matches()) {
            return fitting(new BigDecimal(text.strip()));
        }
        return null;
    }

    public static Double toFloat(Object x) {
        if (x instanceof Boolean flag) {
            return flag ? 1.0 : 0.0;
        }
        return x instanceof String text && FLOAT.matcher(text).matches() ? finite(Double.valueOf(text)) : null;
    }

    public static String toText(Object x) {
        return x == null ? null : x.toString();
    }

    public static Boolean toBool(Object x) {
        if (x instanceof Number number) {
            return number.doubleValue() != 0;
        }
        String word = x instanceof String text ? text.replaceAll("^ +| +\\z", "").toLowerCase(Locale.ROOT) : "";
        return word.equals("true") || word.equals("false") ? Boolean.valueOf(word) : null;
    }

    public static Long absInt(Long x) {
        return x == null ? null : Math.abs(x);
    }

    public static Double absFloat(Double x) {
        return x == null ? null : Math.abs(x);
    }

    public static Double floor(Double x) {
        return x == null ? null : Math.floor(x);
    }

    public static Double ceil(Double x) {
        return x == null ? null : Math.ceil(x);
    }

    public static Long roundInt(Long x, Long digits) {
        if (x == null || digits == null) {
            return null;
        }
        int scale = (int) Math.max(-MOST_INT_DIGITS - 1, Math.min(digits, 0));
        return fitting(BigDecimal.valueOf(x).setScale(scale, RoundingMode.HALF_UP));
    }

    public static Double roundFloat(Double x, Long digits) {
        if (x == null || digits == null) {
            return null;
        }
        long exponent = Math.abs(Math.max(-MOST_FLOAT_DIGITS, Math.min(digits, MOST_FLOAT_DIGITS)));
        double scale = exponent <= 22 ? Math.pow(10, exponent) : Double.parseDouble("1e" + exponent);
        if (digits >= 0) {
            return Double.isFinite(x * scale) ? halfAwayFromZero(x * scale) / scale : x;
        }
        return finite(Double.isFinite(scale) ? halfAwayFromZero(x / scale) * scale : 0);
    }

    public static Double sqrt(Double x) {
        return x == null ? null : finite(Math.sqrt(x));
    }

    public static Double exp(Double x) {
        return x == null ? null : finite(Math.exp(x));
    }

    public static Double ln(Double x) {
        return x == null ? null : finite(Math.log(x));
    }

    public static Double sin(Double x) {
        return x == null ? null : Math.sin(x);
    }

    public static Double cos(Double x) {
        return x == null ? null : Math.cos(x);
    }

    public static Double asin(Double x) {
        return x == null ? null : finite(Math.asin(x));
    }

    public static Double radians(Double degrees) {
        return degrees == null ? null : Math.toRadians(degrees);
    }

    public static Double pow(Double base, Double exponent) {
        return base == null || exponent == null ? null : finite(Math.pow(base, exponent));
    }

    /** Adding 0.0 makes -0.0 into 0.0. */
    public static Double atan2(Double y, Double x) {
        return y == null || x == null ? null : Math.atan2(y + 0.0, x + 0.0);
    }

    public static Long yearOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getYear();
    }

    public static Long monthOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getMonthValue();
    }

    public static Long dayOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getDayOfMonth();
    }

    public static Long hourOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getHour();
    }

    public static Long minuteOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getMinute();
    }

    public static Long weekdayOf(Long ns) {
        return ns == null ? null : (long) utc(ns).getDayOfWeek().getValue();
    }

    private static OffsetDateTime utc(long ns) {
        return Instant.ofEpochSecond(0, ns).atOffset(ZoneOffset.UTC);
    }

    private static Long fitting(BigDecimal whole) {
        return whole.toBigInteger().bitLength() < Long.SIZE ? whole.longValue() : null;
    }

    private static double halfAwayFromZero(double x) {
        double whole = Math.floor(Math.abs(x));
        return Math.copySign(Math.abs(x) - whole >= 0.5 ? whole + 1 : whole, x);
    }
}
