package pigiron.jython;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.python.core.CompileMode;
import org.python.core.Py;
import org.python.core.PyException;
import org.python.core.PyStringMap;
import org.python.core.PySystemState;
import org.python.core.imp;
import pigiron.host.Problems;
import pigiron.host.Refusal;

/** Runs a file on this process's Jython, with Pig's decorators predefined. */
final class Interpreter {
    private static final String[] DECORATORS = {"outputSchema", "outputSchemaFunction", "schemaFunction"};

    static {
        PySystemState.initialize();
        Finalizers.spareGeneratorExpressions();
        PySystemState system = Py.getSystemState();
        system.path.insert(0, Py.newStringOrUnicode(System.getProperty("pigiron.python.path")));
        // Scripts often come with a copy of Pig's pig_util.py, which records nothing.
        imp.load("pig_util");
        PySystemState.add_package("org.apache.pig.scripting", "Pig,BoundScript");
        system.path.append(Py.newStringOrUnicode(new File("").getAbsolutePath()));
    }

    private Interpreter() {}

    static PyStringMap globals(String name, String path) {
        PyStringMap globals = new PyStringMap();
        globals.__setitem__("__name__", Py.newString(name));
        globals.__setitem__("__file__", Py.newStringOrUnicode(path));
        for (String decorator : DECORATORS) {
            globals.__setitem__(decorator, imp.load("pig_util").__getattr__(decorator));
        }
        return globals;
    }

    static void run(String path, PyStringMap globals) throws IOException {
        Py.getSystemState().path.insert(0, Py.newStringOrUnicode(new File(path).getParent()));
        try (InputStream source = new FileInputStream(path)) {
            Py.exec(Py.compile(source, path, CompileMode.exec), globals, globals);
        } finally {
            flush();
        }
    }

    static boolean mayKeepState(PyStringMap globals) {
        return imp.load("module_state").invoke("may_keep_state", globals).__nonzero__();
    }

    static void flush() {
        Py.getSystemState().stdout.invoke("flush");
    }

    /** Python's own traceback, or for what Java threw, Java's. */
    static Refusal explained(PyException thrown) {
        thrown.normalize();
        Object cause = thrown.value.__tojava__(Throwable.class);
        if (cause instanceof Throwable && !(cause instanceof PyException)) {
            String frames = thrown.traceback == null ? "" : thrown.traceback.dumpStack();
            return new Refusal(frames + Problems.describe((Throwable) cause));
        }
        return new Refusal(thrown.toString().trim());
    }
}
