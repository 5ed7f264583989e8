/* A JNI library that calls the program from each ending thread, after the profiler has heard of that end. */
#include <jvmti.h>

static void JNICALL thread_ended(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    jmethodID wave = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, thread), "wave", "()V");
    if (wave) (*env)->CallVoidMethod(env, thread, wave);
    (*env)->ExceptionClear(env);
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.ThreadEnd = thread_ended};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL);
    return JNI_VERSION_1_8;
}
