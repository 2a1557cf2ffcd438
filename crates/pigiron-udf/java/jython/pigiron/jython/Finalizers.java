package pigiron.jython;

import org.python.core.PyGenerator;
import org.python.core.PyObject;
import org.python.core.finalization.FinalizeTrigger;

/**
 * Jython gives every generator a Java finalizer, and a function that makes one for each row then spends most
 * of its time in the garbage collector. A generator expression has no `finally` for one to run.
 */
final class Finalizers {
    private Finalizers() {}

    static void spareGeneratorExpressions() {
        FinalizeTrigger.factory = owner -> isGeneratorExpression(owner) ? new Idle(owner) : new Usual(owner);
    }

    private static boolean isGeneratorExpression(PyObject owner) {
        return owner instanceof PyGenerator && owner.__getattr__("__name__").toString().equals("<genexpr>");
    }

    private static final class Usual extends FinalizeTrigger {
        Usual(PyObject owner) {
            super(owner);
        }
    }

    /** The JVM keeps no track of an object whose finalizer is empty. */
    private static final class Idle extends FinalizeTrigger {
        Idle(PyObject owner) {
            super(owner);
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {}
    }
}
