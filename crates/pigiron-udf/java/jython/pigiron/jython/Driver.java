package pigiron.jython;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.python.core.Py;
import org.python.core.PyException;
import org.python.core.PyList;
import org.python.core.PyObject;
import org.python.core.PyString;
import org.python.core.PyStringMap;
import pigiron.host.Main;
import pigiron.host.Message;
import pigiron.host.Refusal;

/** Runs a Python program that drives Pig, and passes its requests to pigiron. */
public final class Driver {
    private static PyStringMap globals;

    private Driver() {}

    public static void run(Message request) throws IOException {
        globals = Interpreter.globals("__main__", request.text("script"));
        request.<String>map("parameters")
                .forEach((name, value) -> globals.__setitem__(name.intern(), Py.newStringOrUnicode(value)));
        PyList arguments = new PyList();
        request.<String>list("arguments").forEach(text -> arguments.append(Py.newStringOrUnicode(text)));
        Py.getSystemState().argv = arguments;
        try {
            Interpreter.run(request.text("script"), globals);
        } catch (PyException thrown) {
            if (!thrown.match(Py.SystemExit)) {
                throw Interpreter.explained(thrown);
            }
            thrown.normalize();
            PyObject code = thrown.value.__getattr__("code");
            if (code.__nonzero__()) {
                throw new Refusal("it called sys.exit(" + code.__repr__() + ")");
            }
        }
    }

    public static Message ask(Message request) throws IOException {
        if (globals == null) {
            throw new Refusal("a driver's file is loaded again for its functions; "
                    + "put the rest of it under `if __name__ == '__main__':`");
        }
        Interpreter.flush();
        return Main.CHANNEL.ask(request);
    }

    /** The driver's variables that hold text or numbers. */
    public static Map<String, Object> variables() {
        Map<String, Object> variables = new HashMap<>();
        for (PyObject name : (globals == null ? new PyList() : globals.keys()).asIterable()) {
            PyObject value = globals.__getitem__(name);
            if (value instanceof PyString || value.__tojava__(Object.class) instanceof Number) {
                variables.put(name.toString(), value.__tojava__(Object.class));
            }
        }
        return variables;
    }
}
