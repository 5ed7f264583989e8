#include <jvmti.h>

static void JNICALL thread_started(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    jmethodID greet = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, thread), "greet", "()V");
    if (greet) (*env)->CallVoidMethod(env, thread, greet);
    (*env)->ExceptionClear(env);
}

static void JNICALL vm_started(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMInit = vm_started, .ThreadStart = thread_started};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
