/* Generated from stdlib/math/tanh.py with math.h.j2. Do not edit. */
#ifndef OPSMITH_MATH_TANH_H
#define OPSMITH_MATH_TANH_H

#include "opsmith/vector.h"

/* tanh(x).
 * Method:  a polynomial for r coth r, where |x| = k ln 2 + r, and one division. In float32
 *          with AVX-512, a polynomial for each of 32 pieces.
 * Domain:  every float. -0 stays -0.
 * Error:   under 1.5 ULP. */
#if OPSMITH_HAS_AVX512
OPSMITH_INLINE f32xN tanh_f32xN(f32xN x) {
    static _Alignas(64) const float tanh_4[] = {
        -0.032337505f, -0.009726295f, 0.0013203336f, 0.004584211f,
        0.0044677774f, 0.0034197466f, 0.0023597681f, 0.0015379129f,
        0.000778044f, 0.00029564011f, 0.00011004479f, 4.065782e-05f,
        1.4980104e-05f, 5.51426e-06f, 2.0291336e-06f, 7.4651456e-07f,
        1.741886e-07f, 2.3574238e-08f, 3.190382e-09f, 4.317779e-10f,
        5.8434604e-11f, 7.90818e-12f, 1.0702782e-12f, 1.4484578e-13f,
        0.12998569f, 0.09672664f, 0.044359095f, -0.004809113f,
        -0.043334413f, -0.06333321f, -0.06282911f, -0.05374193f,
    };
    static _Alignas(64) const float tanh_3[] = {
        0.023925519f, -0.015007371f, -0.025943376f, -0.023713423f,
        -0.01778537f, -0.012163282f, -0.007914927f, -0.0050032446f,
        -0.002952781f, -0.0011097078f, -0.00041143625f, -0.00015179315f,
        -5.589941e-05f, -2.0572463e-05f, -7.569402e-06f, -2.7847466e-06f,
        -8.648248e-07f, -1.1704248e-07f, -1.5839886e-08f, -2.1437114e-09f,
        -2.901192e-10f, -3.9263218e-11f, -5.3137473e-12f, -7.191358e-13f,
        0.00047282985f, 0.082550846f, 0.14375658f, 0.1711231f,
        0.1667757f, 0.13920113f, 0.09953474f, 0.060164403f,
    };
    static _Alignas(64) const float tanh_2[] = {
        0.10406992f, 0.10859839f, 0.087930635f, 0.06294246f,
        0.04209429f, 0.027067311f, 0.017004775f, 0.010534806f,
        0.0064269803f, 0.0023930203f, 0.00088424777f, 0.00032582638f,
        0.000119936114f, 4.4131866e-05f, 1.6236578e-05f, 5.973269e-06f,
        2.107914e-06f, 2.8527674e-07f, 3.8607954e-08f, 5.2250315e-09f,
        7.071305e-10f, 9.569963e-11f, 1.2951572e-11f, 1.7528031e-12f,
        -0.33335564f, -0.31313258f, -0.25721928f, -0.17877166f,
        -0.09432871f, -0.01793094f, 0.04182304f, 0.081838265f,
    };
    static _Alignas(64) const float tanh_1[] = {
        -0.31987494f, -0.23788634f, -0.16357224f, -0.107140936f,
        -0.06810848f, -0.042508718f, -0.026235405f, -0.016081665f,
        -0.009811656f, -0.0036320442f, -0.0013392189f, -0.0004930866f,
        -0.00018145259f, -6.6760316e-05f, -2.4560788e-05f, -9.035546e-06f,
        -3.3038834e-06f, -4.471333e-07f, -6.051291e-08f, -8.189536e-09f,
        -1.108333e-09f, -1.4999654e-10f, -2.0299835e-11f, -2.7472833e-12f,
        3.1193423e-07f, -0.12242525f, -0.23021957f, -0.31233293f,
        -0.3634276f, -0.38401213f, -0.37892118f, -0.35513276f,
    };
    static _Alignas(64) const float tanh_0[] = {
        0.41997477f, 0.28041512f, 0.18070674f, 0.11381211f,
        0.07065081f, 0.0434649f, 0.026592212f, 0.016214276f,
        0.009865845f, 0.0036408089f, 0.0013409221f, 0.0004935068f,
        0.00018157931f, 6.680313e-05f, 2.4576017e-05f, 9.041081e-06f,
        3.3246224e-06f, 4.4993936e-07f, 6.089268e-08f, 8.240929e-09f,
        1.1152884e-09f, 1.5093787e-10f, 2.042722e-11f, 2.7645236e-12f,
        1.0f, 0.9845363f, 0.9400148f, 0.87157995f,
        0.7864477f, 0.6924191f, 0.5965858f, 0.5045169f,
    };
    static _Alignas(64) const float tanh_value[] = {
        0.7615942f, 0.84828365f, 0.90514827f, 0.94137555f,
        0.9640276f, 0.9780261f, 0.9866143f, 0.99185973f,
        0.9950548f, 0.9981779f, 0.9993293f, 0.99975324f,
        0.9999092f, 0.9999666f, 0.9999877f, 0.99999547f,
        0.99999833f, 0.99999976f, 0.99999994f, 1.0f,
        1.0f, 1.0f, 1.0f, 1.0f,
        0.0f, 0.124353f, 0.24491866f, 0.3583574f,
        0.46211717f, 0.5545997f, 0.63514894f, 0.7039056f,
    };
    const f32xN a = min_f32xN(splat_f32xN(10.0f), abs_f32xN(x));
    const u32xN raised = (u32xN)(1.0f + a);
    const f32xN t = a - ((f32xN)(raised & 4293918720u) - 1.0f);
    const u32xN piece = raised >> 20u;
    const f32xN t2 = mul_add_f32xN(lookup_f32xN(tanh_4, piece), t, lookup_f32xN(tanh_3, piece));
    const f32xN t3 = mul_add_f32xN(lookup_f32xN(tanh_2, piece), t, lookup_f32xN(tanh_1, piece));
    const f32xN t4 = mul_add_f32xN(mul_add_f32xN(t2, t * t, t3), t, lookup_f32xN(tanh_0, piece));
    const f32xN size = mul_add_f32xN(t, t4, lookup_f32xN(tanh_value, piece));
    return copysign_f32xN(size, x);
}
#else
OPSMITH_INLINE f32xN tanh_f32xN(f32xN x) {
    const f32xN a = min_f32xN(splat_f32xN(10.0f), abs_f32xN(x));
    const f32xN shifted = mul_add_f32xN(a, splat_f32xN(1.442695f), splat_f32xN(-0.499f)) + 12582912.0f;
    const f32xN k = shifted - 12582912.0f;
    const m32xN is_small = equal_f32xN(k, splat_f32xN(0.0f));
    const f32xN r = mul_add_f32xN(k, splat_f32xN(-0.6931472f), a);
    const f32xN square = r * r;
    const f32xN t = mul_add_f32xN(splat_f32xN(-0.00018774343f), square, splat_f32xN(0.0021067027f));
    const f32xN t2 = mul_add_f32xN(mul_add_f32xN(t, square, splat_f32xN(-0.02222065f)), square, splat_f32xN(0.33333325f));
    const f32xN h = square * t2;
    const f32xN t3 = h - r;
    const f32xN scale = (f32xN)(((u32xN)shifted << 24u) + 1065353216u);
    const f32xN divisor = mul_add_f32xN(scale, h + r, t3) + (scale + 1.0f);
    const f32xN lack = select_f32xN(is_small, r * h, 1.0f + t3) / divisor;
    const f32xN size = mul_add_f32xN(lack, splat_f32xN(-2.0f), select_f32xN(is_small, a, splat_f32xN(1.0f)));
    return copysign_f32xN(size, x);
}
#endif

OPSMITH_INLINE float opsmith_tanh_float32(float x) {
    return lane_f32xN(tanh_f32xN(splat_f32xN(x)), 0);
}

OPSMITH_INLINE f64xN tanh_f64xN(f64xN x) {
    const f64xN a = min_f64xN(splat_f64xN(20.0), abs_f64xN(x));
    const f64xN t = mul_add_f64xN(a, splat_f64xN(1.4426950408889634), splat_f64xN(-0.499));
    const f64xN shifted = t + 6755399441055744.0;
    const f64xN k = shifted - 6755399441055744.0;
    const m64xN is_small = equal_f64xN(k, splat_f64xN(0.0));
    const f64xN r = mul_add_f64xN(k, splat_f64xN(-0.6931471805599453), a);
    const f64xN square = r * r;
    const f64xN t2 = mul_add_f64xN(splat_f64xN(1.7668797139798482e-09), square, splat_f64xN(-2.1737945294635505e-08));
    const f64xN t3 = square * square;
    const f64xN t4 = mul_add_f64xN(splat_f64xN(2.1899385528216972e-07), square, splat_f64xN(-2.164314254409581e-06));
    const f64xN t5 = mul_add_f64xN(splat_f64xN(2.1377780273202087e-05), square, splat_f64xN(-0.00021164020924239102));
    const f64xN t6 = mul_add_f64xN(splat_f64xN(0.0021164021162296265), square, splat_f64xN(-0.022222222222216134));
    const f64xN t7 = mul_add_f64xN(mul_add_f64xN(t2, t3, t4), t3 * t3, mul_add_f64xN(t5, t3, t6));
    const f64xN h = square * mul_add_f64xN(t7, square, splat_f64xN(0.33333333333333326));
    const f64xN t8 = h - r;
    const f64xN scale = (f64xN)(((u64xN)shifted << UINT64_C(53)) + UINT64_C(4607182418800017408));
    const f64xN divisor = mul_add_f64xN(scale, h + r, t8) + (scale + 1.0);
    const f64xN lack = select_f64xN(is_small, r * h, 1.0 + t8) / divisor;
    const f64xN size = mul_add_f64xN(lack, splat_f64xN(-2.0), select_f64xN(is_small, a, splat_f64xN(1.0)));
    return copysign_f64xN(size, x);
}

OPSMITH_INLINE double opsmith_tanh_float64(double x) {
    return lane_f64xN(tanh_f64xN(splat_f64xN(x)), 0);
}

#endif
