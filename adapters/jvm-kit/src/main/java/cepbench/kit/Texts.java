package cepbench.kit;

import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The query language's functions of text, for an engine that calls Java where its own language has no
 * such function. They count Unicode scalar values, and each gives null for a null argument.
 */
public final class Texts {
    private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern IPV6 = Pattern.compile("[0-9a-fA-F]*:[0-9a-fA-F:.]+");
    private static final int IPV6_BYTES = 16;

    /** Regular expressions and ranges are literals, so these stay small. */
    private static final Map<String, Pattern> REGEXPS = new ConcurrentHashMap<>();
    private static final Map<String, Range> RANGES = new ConcurrentHashMap<>();

    private Texts() { }

    /** Undoes URL encoding, by which an adapter can pass any text through a query language unharmed. */
    public static String decode(String encoded) {
        return URLDecoder.decode(encoded, StandardCharsets.UTF_8);
    }

    public static Long length(String text) {
        return text == null ? null : (long) text.codePointCount(0, text.length());
    }

    /** Orders texts by their UTF-8, which sorts as code points do. Java's own order does not. */
    public static Integer compare(String a, String b) {
        if (a == null || b == null) {
            return null;
        }
        for (int at = 0; at < Math.min(a.length(), b.length()); at++) {
            if (a.charAt(at) != b.charAt(at)) {
                return Integer.compare(a.codePointAt(at), b.codePointAt(at));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    public static String lower(String text) {
        return text == null ? null : moveLetters(text, 'A', 'a');
    }

    public static String upper(String text) {
        return text == null ? null : moveLetters(text, 'a', 'A');
    }

    public static String substr(String text, Long from) {
        return text == null || from == null ? null : between(text, startOf(text, from), Long.MAX_VALUE);
    }

    public static String substr(String text, Long from, Long length) {
        if (text == null || from == null || length == null || length < 0) {
            return null;
        }
        long start = startOf(text, from);
        return between(text, start, start > 0 && length > Long.MAX_VALUE - start ? Long.MAX_VALUE : start + length);
    }

    public static Long strpos(String text, String part) {
        if (text == null || part == null) {
            return null;
        }
        int at = text.indexOf(part);
        return at < 0 ? 0L : text.codePointCount(0, at) + 1L;
    }

    public static String splitPart(String text, String separator, Long place) {
        if (text == null || separator == null || place == null || separator.isEmpty()) {
            return null;
        }
        String[] parts = text.split(Pattern.quote(separator), -1);
        long index = place < 0 ? parts.length + place : place - 1;
        return index >= 0 && index < parts.length ? parts[(int) index] : null;
    }

    public static Boolean regexpLike(String text, String regexp) {
        return text == null ? null : compiled(regexp).matcher(text).find();
    }

    public static String regexpExtract(String text, String regexp, Long group) {
        if (text == null) {
            return null;
        }
        Matcher matcher = compiled(regexp).matcher(text);
        return matcher.find() ? matcher.group(group.intValue()) : null;
    }

    public static Boolean cidrMatch(String address, String... ranges) {
        byte[] bytes = address == null ? null : addressBytes(address);
        if (bytes == null) {
            return null;
        }
        return Arrays.stream(ranges).anyMatch(range -> RANGES.computeIfAbsent(range, Range::parse).holds(bytes));
    }

    /** A regular expression that matches a whole text where the pattern of a {@code LIKE} does. */
    public static String likeAsRegexp(String pattern) {
        StringBuilder regexp = new StringBuilder("(?s)");
        pattern.codePoints().forEach(each -> regexp.append(switch (each) {
            case '%' -> ".*";
            case '_' -> ".";
            default -> Character.isLetterOrDigit(each) ? Character.toString(each) : "\\x{%x}".formatted(each);
        }));
        return regexp.toString();
    }

    /** The place, from 0, of the character that the language numbers so. */
    private static long startOf(String text, long from) {
        return from < 0 ? length(text) + from : from - 1;
    }

    private static String between(String text, long start, long end) {
        long length = length(text);
        int first = (int) Math.max(0, Math.min(start, length));
        int last = (int) Math.max(first, Math.min(end, length));
        return text.substring(text.offsetByCodePoints(0, first), text.offsetByCodePoints(0, last));
    }

    private static String moveLetters(String text, char fromA, char toA) {
        char[] chars = text.toCharArray();
        for (int at = 0; at < chars.length; at++) {
            if (chars[at] >= fromA && chars[at] < fromA + 26) {
                chars[at] = (char) (chars[at] - fromA + toA);
            }
        }
        return new String(chars);
    }

    private static Pattern compiled(String regexp) {
        return REGEXPS.computeIfAbsent(regexp,
                each -> Pattern.compile(each.replace("(?P<", "(?<"), Pattern.UNIX_LINES));
    }

    /** Null for text that is no address. */
    private static byte[] addressBytes(String address) {
        boolean isV4 = IPV4.matcher(address).matches();
        if (!isV4 && !IPV6.matcher(address).matches()) {
            return null;
        }
        try {
            // Java looks up no name for an IPv4 literal, nor for anything in brackets.
            byte[] bytes = InetAddress.getByName(isV4 ? address : "[" + address + "]").getAddress();
            return isV4 || bytes.length == IPV6_BYTES ? bytes : mappedToV6(bytes);
        } catch (UnknownHostException malformed) {
            return null;
        }
    }

    /** Java shortens {@code ::ffff:a.b.c.d} to IPv4, and the language does not. */
    private static byte[] mappedToV6(byte[] v4) {
        return new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, v4[0], v4[1], v4[2], v4[3]};
    }

    private record Range(byte[] network, int bits) {
        static Range parse(String range) {
            String[] parts = range.split("/");
            return new Range(addressBytes(parts[0]), Integer.parseInt(parts[1]));
        }

        boolean holds(byte[] address) {
            if (address.length != network.length) {
                return false;
            }
            for (int bit = 0; bit < bits; bit++) {
                if (((address[bit / 8] ^ network[bit / 8]) & (0x80 >> bit % 8)) != 0) {
                    return false;
                }
            }
            return true;
        }
    }
}
