/* An agent that shares nothing with the profiler: it counts the JVM's own method-entry events.
 * Its option is the output file, which gets a line "CALLS CLASS METHOD" for each method of the class path. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { SLOTS = 1 << 17 };

static struct {
    _Atomic(jmethodID) method;
    atomic_long calls;
} table[SLOTS];

static FILE *output;

static void JNICALL count_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method) {
    for (size_t slot = (uintptr_t)method / 8 * 40503 % SLOTS;; slot = (slot + 1) % SLOTS) {
        jmethodID found = table[slot].method;
        if (!found && atomic_compare_exchange_strong(&table[slot].method, &found, method)) found = method;
        if (found == method) {
            table[slot].calls++;
            return;
        }
    }
}

static void JNICALL write_counts(jvmtiEnv *jvmti, JNIEnv *jni) {
    jclass loaders = (*jni)->FindClass(jni, "java/lang/ClassLoader");
    jmethodID getter = (*jni)->GetStaticMethodID(jni, loaders, "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
    jobject class_path_loader = (*jni)->CallStaticObjectMethod(jni, loaders, getter);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        jmethodID method = table[slot].method;
        jclass type;
        jobject loader;
        char *class_name, *name, *descriptor;
        if (!method || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &type) != JVMTI_ERROR_NONE) continue;
        (*jvmti)->GetClassLoader(jvmti, type, &loader);
        if (!(*jni)->IsSameObject(jni, loader, class_path_loader)) continue;
        (*jvmti)->GetClassSignature(jvmti, type, &class_name, NULL);
        (*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL);
        fprintf(output, "%ld %s %s%s\n", (long)table[slot].calls, class_name, name, descriptor);
    }
    fclose(output);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_method_entry_events = 1};
    jvmtiEventCallbacks callbacks = {.MethodEntry = count_entry, .VMDeath = write_counts};
    output = fopen(options, "w");
    return !output || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)
        || (*jvmti)->AddCapabilities(jvmti, &capabilities)
        || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)
        || (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL)
        || (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}
