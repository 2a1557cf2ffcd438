package org.apache.hadoop.fs;

import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds the files that a pattern with *, ?, [a-z], {a,b} and backslash escapes names. */
final class Glob {
    private static final Pattern WILDCARD = Pattern.compile("(?<!\\\\)[*?\\[{]");
    private static final Pattern INNERMOST_CHOICE = Pattern.compile("(?<!\\\\)\\{((?:\\\\.|[^{}\\\\])*)}");

    private Glob() {}

    static FileStatus[] matches(FileSystem files, Path pattern) throws IOException {
        LocalFileSystem.requireLocal(pattern.toUri());
        String text = pattern.toUri().getPath();
        Set<FileStatus> found = new TreeSet<>();
        expand(files, text, found);
        return found.isEmpty() && !WILDCARD.matcher(text).find() ? null : found.toArray(new FileStatus[0]);
    }

    /** Choices are spelled out first, because one may span several names. */
    private static void expand(FileSystem files, String text, Set<FileStatus> found) throws IOException {
        Matcher choice = INNERMOST_CHOICE.matcher(text);
        if (!choice.find()) {
            descend(files, "", text.split("/"), 1, found);
            return;
        }
        for (String option : choice.group(1).split("(?<!\\\\),", -1)) {
            expand(files, text.substring(0, choice.start()) + option + text.substring(choice.end()), found);
        }
    }

    private static void descend(FileSystem files, String reached, String[] names, int depth,
            Set<FileStatus> found) throws IOException {
        Path here = new Path("file", null, reached + "/");
        if (depth >= names.length) {
            if (files.exists(here)) found.add(files.getFileStatus(here));
        } else if (!WILDCARD.matcher(names[depth]).find()) {
            descend(files, reached + "/" + names[depth].replaceAll("\\\\(.)", "$1"), names, depth + 1, found);
        } else if (files.isDirectory(here)) {
            Pattern wanted = regex(names[depth]);
            for (FileStatus child : files.listStatus(here)) {
                String name = child.getPath().getName();
                if (!wanted.matcher(name).matches()) continue;
                descend(files, reached + "/" + name, names, depth + 1, found);
            }
        }
    }

    private static Pattern regex(String name) throws IOException {
        StringBuilder regex = new StringBuilder();
        boolean inSet = false;
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c == '\\' && i + 1 < name.length()) {
                regex.append(literal(name.charAt(++i)));
            } else if (inSet) {
                boolean negates = name.charAt(i - 1) == '[' && (c == '!' || c == '^');
                regex.append(negates ? "^" : c == '-' || c == ']' ? String.valueOf(c) : literal(c));
                inSet = c != ']';
            } else {
                regex.append(c == '*' ? ".*" : c == '?' ? "." : c == '[' ? "[" : literal(c));
                inSet = c == '[';
            }
        }
        try {
            return Pattern.compile(regex.toString(), Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw new IOException("not a valid file pattern: " + name, e);
        }
    }

    private static String literal(char c) {
        return c < 128 && !Character.isLetterOrDigit(c) ? "\\" + c : String.valueOf(c);
    }
}
