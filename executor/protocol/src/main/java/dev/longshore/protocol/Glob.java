package dev.longshore.protocol;

/** A pattern with {@code *} and {@code ?}. Unlike a regular expression, no pattern makes it take exponential time. */
public final class Glob {
    private Glob() {}

    public static boolean matches(String pattern, String text) {
        int inPattern = 0;
        int inText = 0;
        int afterStar = -1;
        int starEnd = 0;
        while (inText < text.length()) {
            int wanted = inPattern < pattern.length() ? pattern.codePointAt(inPattern) : -1;
            int found = text.codePointAt(inText);
            if (wanted == '*') {
                afterStar = ++inPattern;
                starEnd = inText;
            } else if (wanted == '?' || wanted == found) {
                inPattern += Character.charCount(wanted);
                inText += Character.charCount(found);
            } else if (afterStar >= 0) {
                starEnd = text.offsetByCodePoints(starEnd, 1);
                inText = starEnd;
                inPattern = afterStar;
            } else {
                return false;
            }
        }
        return pattern.substring(inPattern).chars().allMatch(symbol -> symbol == '*');
    }
}
