/* A game with bad habits, to be recorded. It reads sprite.fxb, writes its last frame to seen.rgba, and ends as its
 * argument says: "destroy", "exit" or "crash". THROW_AWAY has it make a device "before" its own or "beside" it. */
#include <FNA3D.h>
#include <fnavk_effect.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 32, HEIGHT = 8, FRAMES = 3, LOADERS = 4 };

static FNA3D_Device *device;
static FNA3D_Buffer *buffer;

static FNA3D_Texture *plain_texture(FNA3D_Color color)
{
	FNA3D_Texture *texture = FNA3D_CreateTexture2D(device, FNA3D_SURFACEFORMAT_COLOR, 1, 1, 1, 0);
	/* Far more than there is. */
	FNA3D_SetTextureData2D(device, texture, 0, 0, 1, 1, 0, &color, 1 << 28);
	return texture;
}

static void *load(void *unused)
{
	for (int i = 0; i < 200; i++)
		FNA3D_AddDisposeTexture(device, plain_texture((FNA3D_Color) { 1, 2, 3, 4 }));
	return unused;
}

static void draw_stripe(int index, FNA3D_Texture *texture, int primitives)
{
	float left = index / 2.0f - 1, corners[] = { left, -1, left + 0.5f, -1, left, 1, left + 0.5f, 1 };
	int white[] = { -1, -1, -1, -1 };
	FNA3D_VertexElement elements[] = {
		{ 0, FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_POSITION, 0 },
		{ 8, FNA3D_VERTEXELEMENTFORMAT_COLOR, FNA3D_VERTEXELEMENTUSAGE_COLOR, 0 },
	};
	FNA3D_SetVertexBufferData(device, buffer, 0, corners, 4, 8, 12, FNA3D_SETDATAOPTIONS_NONE);
	FNA3D_SetVertexBufferData(device, buffer, 8, white, 4, 4, 12, FNA3D_SETDATAOPTIONS_NONE);
	FNA3D_SetVertexBufferData(device, buffer, 0, corners, 1, 8, 0, FNA3D_SETDATAOPTIONS_NONE);
	FNA3D_VerifySampler(device, 0, texture, &(FNA3D_SamplerState) { 0 });
	FNA3D_ApplyVertexBufferBindings(device, &(FNA3D_VertexBufferBinding) { buffer, { 12, 2, elements }, 0, 0 }, 1, 1, 0);
	FNA3D_DrawPrimitives(device, FNA3D_PRIMITIVETYPE_TRIANGLESTRIP, 0, primitives);
}

int main(int count, char **arguments)
{
	static uint8_t code[1 << 16], seen[WIDTH * HEIGHT * 4];
	FILE *input = fopen("sprite.fxb", "rb"), *output = fopen("seen.rgba", "wb");
	if (count != 2 || !input || !output)
		return 2;
	size_t length = fread(code, 1, sizeof code, input);
	FNA3D_PresentationParameters parameters = { .backBufferWidth = WIDTH, .backBufferHeight = HEIGHT };
	const char *throw_away = getenv("THROW_AWAY");
	if (throw_away) {
		FNA3D_Device *other = FNA3D_CreateDevice(&parameters, 0);
		FNA3D_SwapBuffers(other, NULL, NULL, NULL);
		if (strcmp(throw_away, "before") == 0)
			FNA3D_DestroyDevice(other);
	}
	device = FNA3D_CreateDevice(&parameters, 0);

	/* Refused, so they take no slots. */
	FNA3D_Effect *effect;
	MOJOSHADER_effect *reflection;
	MOJOSHADER_effectStateChanges changes;
	FNA3D_CreateEffect(device, code, 20, &effect, &reflection);
	FNA3D_CreateTexture2D(device, FNA3D_SURFACEFORMAT_COLOR, -1, 1, 1, 0);
	FNA3D_SetViewport(device, NULL);

	FNA3D_CreateEffect(device, code, length, &effect, &reflection);
	buffer = FNA3D_GenVertexBuffer(device, 0, FNA3D_BUFFERUSAGE_NONE, 48);
	FNA3D_SetViewport(device, &(FNA3D_Viewport) { 0, 0, WIDTH, HEIGHT, 0, 1 });
	FNA3D_ApplyRasterizerState(device, &(FNA3D_RasterizerState) { 0 });
	pthread_t loaders[LOADERS];
	for (int i = 0; i < LOADERS; i++)
		pthread_create(&loaders[i], NULL, load, NULL);

	for (int frame = 0; frame < FRAMES; frame++) {
		FNA3D_Texture *red = plain_texture((FNA3D_Color) { 255, 0, 0, 255 });
		FNA3D_Texture *green = plain_texture((FNA3D_Color) { 0, 255, 0, 255 });
		FNA3D_Clear(device, FNA3D_CLEAROPTIONS_TARGET, &(FNA3D_Vec4) { 0, 0, 1, 1 }, 1, 0);
		FNA3D_ApplyEffect(device, effect, 0, &changes);
		FNA3D_ApplyEffect(device, effect, 7, &changes);
		draw_stripe(0, red, 2);
		draw_stripe(1, NULL, 2);
		draw_stripe(2, green, 1000);
		FNA3D_AddDisposeTexture(device, red);
		FNA3D_AddDisposeTexture(device, red);
		draw_stripe(3, red, 2);
		FNA3D_ReadBackbuffer(device, 0, 0, WIDTH, HEIGHT, seen, sizeof seen);
		FNA3D_SwapBuffers(device, NULL, &(FNA3D_Rect) { 0, 0, frame - 1, 1 }, NULL);
	}
	for (int i = 0; i < LOADERS; i++)
		pthread_join(loaders[i], NULL);
	fwrite(seen, 1, sizeof seen, output);
	fclose(output);

	draw_stripe(0, NULL, 2);
	if (strcmp(arguments[1], "crash") == 0)
		_Exit(70);
	if (strcmp(arguments[1], "destroy") == 0) {
		FNA3D_DestroyDevice(device);
		FNA3D_DestroyDevice(FNA3D_CreateDevice(&parameters, 0));
	}
	return 0;
}
