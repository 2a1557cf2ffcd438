package org.apache.pig.impl.util;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.pig.impl.PigContext;

/** Java objects as text that fits in a property. Null is the empty text. */
public class ObjectSerializer {
    public static String serialize(Serializable value) throws IOException {
        if (value == null) return "";
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(new DeflaterOutputStream(bytes))) {
            out.writeObject(value);
        }
        return encodeBytes(bytes.toByteArray());
    }

    public static Object deserialize(String text) throws IOException {
        if (text == null || text.isEmpty()) return null;
        InputStream bytes = new InflaterInputStream(new ByteArrayInputStream(decodeBytes(text)));
        try (ObjectInputStream in = new RegisteredClasses(bytes)) {
            return in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException("a saved value needs the missing class " + e.getMessage(), e);
        }
    }

    public static String encodeBytes(byte[] bytes) throws IOException {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    public static byte[] decodeBytes(String text) throws IOException {
        return Base64.getMimeDecoder().decode(text.replace('-', '+').replace('_', '/'));
    }

    /** Also finds the classes of registered jars. */
    private static final class RegisteredClasses extends ObjectInputStream {
        RegisteredClasses(InputStream in) throws IOException {
            super(in);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(type.getName(), false, PigContext.getClassLoader());
            } catch (ClassNotFoundException e) {
                return super.resolveClass(type);
            }
        }
    }
}
