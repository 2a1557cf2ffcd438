package pigiron.jython;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.python.core.CompileMode;
import org.python.core.Py;
import org.python.core.PyCode;
import org.python.core.PyException;
import org.python.core.PyStringMap;
import org.python.core.PySystemState;
import org.python.core.imp;
import pigiron.host.Problems;
import pigiron.host.Refusal;

/** Runs a file with Pig's decorators predefined. Each thread has its own `sys` and modules. */
final class Interpreter {
    private static final String[] DECORATORS = {"outputSchema", "outputSchemaFunction", "schemaFunction"};
    private static final ThreadLocal<PySystemState> SYSTEM = ThreadLocal.withInitial(Interpreter::newSystem);
    private static final AtomicBoolean HAS_THREAD = new AtomicBoolean();
    /** By path and source. Threads that run the same code also share the machine code made of it. */
    private static final Map<List<Object>, PyCode> COMPILED = new ConcurrentHashMap<>();

    static {
        PySystemState.initialize();
        Finalizers.spareGeneratorExpressions();
        PySystemState.add_package("org.apache.pig.scripting", "Pig,BoundScript");
    }

    private Interpreter() {}

    private static PySystemState newSystem() {
        PySystemState system = HAS_THREAD.getAndSet(true) ? new PySystemState() : Py.getSystemState();
        Py.setSystemState(system);
        system.path.insert(0, Py.newStringOrUnicode(System.getProperty("pigiron.python.path")));
        // Scripts often come with a copy of Pig's pig_util.py, which records nothing.
        imp.load("pig_util");
        system.path.append(Py.newStringOrUnicode(new File("").getAbsolutePath()));
        return system;
    }

    static PyStringMap globals(String name, String path) {
        SYSTEM.get();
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
        byte[] source = Files.readAllBytes(Paths.get(path));
        try {
            PyCode code = COMPILED.computeIfAbsent(Arrays.asList(path, ByteBuffer.wrap(source)),
                    absent -> Py.compile(new ByteArrayInputStream(source), path, CompileMode.exec));
            Py.exec(code, globals, globals);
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
